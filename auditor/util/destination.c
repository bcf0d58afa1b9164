#include "util/destination.h"

#include "util/error.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40 };

static FILE *standard_stream(const char *path)
{
    if (g_str_equal(path, "-") || g_str_equal(path, "/dev/stdout"))
        return stdout;
    return g_str_equal(path, "/dev/stderr") ? stderr : NULL;
}

/* Unlike realpath, follows a link to a file that is not there yet. NULL, with errno, on failure. */
static char *follow_links(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *at = g_strdup(path);
    for (int hops = 0; hops < MAX_LINKS; hops++) {
        g_autofree char *target = g_file_read_link(at, NULL);
        if (!target)
            break;
        g_free(at);
        at = g_build_filename(g_path_is_absolute(target) ? "" : folder, target, NULL);
        g_free(folder);
        folder = g_path_get_dirname(at);
    }
    g_autofree char *name = g_path_get_basename(at);
    char real[PATH_MAX];
    bool usable = realpath(folder, real) && access(real, W_OK | X_OK) == 0;
    return usable ? g_build_filename(real, name, NULL) : NULL;
}

bool destination_find(Destination *destination, const char *path, GError **error)
{
    *destination = (Destination){.name = g_str_equal(path, "-") ? "standard output" : path,
                                 .standard = standard_stream(path),
                                 .is_stream = true};
    if (destination->standard)
        return true;
    if (!*path)
        return fail(error, "--output needs a file name");
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (!exists && errno != ENOENT)
        return fail_errno(error, "write", path);
    if (exists && S_ISDIR(status.st_mode))
        return fail(error, "cannot write %s: it is a folder; name a file in it", path);
    destination->is_stream =
        exists && (!S_ISREG(status.st_mode) || g_str_has_prefix(path, "/dev/fd/"));
    destination->path = destination->is_stream ? g_strdup(path) : follow_links(path);
    if (!destination->path)
        return fail_errno(error, "write in the folder of", path);
    /* The name is known before the file is made, so that a signal can never find one without it. */
    g_autofree char *folder = g_path_get_dirname(destination->path);
    g_autofree char *unique = g_uuid_string_random();
    if (!destination->is_stream)
        destination->temporary = g_strconcat(folder, "/.slurm-audit-", unique, NULL);
    return true;
}

static bool set_rights(int fd, const char *replaced, bool public)
{
    mode_t mode = public ? 0644 : 0600;
    struct stat old;
    if (stat(replaced, &old) == 0) {
        /* Only root can keep the owner. Rights meant for one group must not pass to another. */
        bool same_group =
            fchown(fd, old.st_uid, old.st_gid) == 0 || fchown(fd, (uid_t)-1, old.st_gid) == 0;
        mode |= old.st_mode & (same_group || (old.st_mode & S_IROTH) ? 0666 : 0600);
    }
    return fchmod(fd, mode) == 0;
}

static FILE *open_temporary(Destination *destination, bool public)
{
    int fd = open(destination->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return NULL;
    FILE *file = set_rights(fd, destination->path, public) ? fdopen(fd, "w") : NULL;
    if (!file)
        close(fd);
    return file;
}

bool destination_open(Destination *destination, bool public, GError **error)
{
    destination->file = destination->standard    ? destination->standard
                        : destination->is_stream ? fopen(destination->path, "ae")
                                                 : open_temporary(destination, public);
    return destination->file || fail_errno(error, "write", destination->name);
}

bool destination_close(Destination *destination, GError **error)
{
    FILE *file = g_steal_pointer(&destination->file);
    bool written =
        fflush(file) == 0 && !ferror(file) && (destination->is_stream || fsync(fileno(file)) == 0);
    int cause = errno;
    if (file != destination->standard && fclose(file) != 0)
        return fail_errno(error, "write", destination->name);
    errno = cause;
    return written || fail_errno(error, "write", destination->name);
}

bool destination_commit(Destination *destination, GError **error)
{
    if (destination->is_stream)
        return true;
    if (rename(destination->temporary, destination->path) != 0)
        return fail_errno(error, "replace", destination->name);
    /* Without this, a power cut could keep the state that follows and lose the report. Not every
     * file system can do it, and the report is in place by now. */
    g_autofree char *folder = g_path_get_dirname(destination->path);
    int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd >= 0) {
        fsync(fd);
        close(fd);
    }
    return true;
}

void destination_discard(const Destination *destination)
{
    if (destination->temporary)
        unlink(destination->temporary);
}

void destination_clear(Destination *destination)
{
    destination_discard(destination);
    g_free(destination->temporary);
    g_free(destination->path);
}
