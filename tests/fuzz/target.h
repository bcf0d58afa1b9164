/* What the fuzz targets share. */
#pragma once
#include "util/slice.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const int64_t FUZZ_NOW = 1700000000;

static inline int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                               int kind G_GNUC_UNUSED, struct FTW *place G_GNUC_UNUSED)
{
    return remove(path);
}

static inline const char *fuzz_folder(void);

static inline void remove_folder(void)
{
    nftw(fuzz_folder(), remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

/* Private, and removed at exit. */
static inline const char *fuzz_folder(void)
{
    static char *folder;
    if (!folder) {
        folder = g_dir_make_tmp("audit-fuzz-XXXXXX", NULL);
        g_assert(folder);
        atexit(remove_folder);
    }
    return folder;
}

/* Writes the input one level down, so that even `..` is inside the private folder. */
static inline char *fuzz_file(const void *data, size_t size)
{
    g_autofree char *inner = g_build_filename(fuzz_folder(), "inner", NULL);
    g_mkdir_with_parents(inner, 0700);
    char *path = g_build_filename(inner, "input", NULL);
    unlink(path);
    FILE *file = fopen(path, "w");
    g_assert(file);
    fwrite(data, 1, size, file);
    fclose(file);
    return path;
}

/* Lists of up to a million hosts are allowed, and would leave no time for anything else. */
static inline bool fuzz_has_long_ranges(Slice text)
{
    double hosts = 1;
    for (uint64_t first = 0, last = 0; text.len;) {
        if (!slice_take_number(&text, &first))
            slice_skip(&text, 1);
        else if (slice_take(&text, "-") && slice_take_number(&text, &last) && last > first &&
                 (slice_starts(text, "]") || slice_starts(text, ",")))
            hosts *= (double)(last - first) + 1;
    }
    return hosts > 5000;
}
