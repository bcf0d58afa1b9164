/* Any bytes as slurm.conf and as an option file. Neither reader runs a script. */
#include "db/option_file.h"
#include "slurm/slurm_conf.h"
#include "target.h"

/* With no slash, and no decoding that could make one, an include stays in the private folder. */
static char *write_confined(const char *heading, const uint8_t *data, size_t size)
{
    g_autoptr(GString) text = g_string_new(heading);
    for (size_t i = 0; i < size; i++)
        g_string_append_c(text, data[i] == '/' ? '_' : (char)data[i]);
    return fuzz_file(text->str, text->len);
}

static void read_option_file(const char *path)
{
    g_autofree char *home = g_get_current_dir();
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GHashTable) values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GError) error = NULL;
    /* !include starts from the working folder. */
    if (chdir(folder) != 0)
        abort();
    bool succeeded = option_file_read(path, values, &error);
    if (chdir(home) != 0 || succeeded == (error != NULL))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (fuzz_has_long_ranges((Slice){(const char *)data, size}))
        return 0;
    g_autofree char *path = write_confined("\n", data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(SlurmConf) conf = slurm_conf_read(path, &error);
    g_assert(conf ? conf->site.sample_s > 0 && !error : error != NULL);
    g_autofree char *option_path = write_confined("[client]\n", data, size);
    read_option_file(option_path);
    return 0;
}
