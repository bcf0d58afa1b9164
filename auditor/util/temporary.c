#include "util/temporary.h"

#include <unistd.h>

int temporary_open(GError **error)
{
    g_autofree char *path = NULL;
    int fd = g_file_open_tmp("audit-XXXXXX", &path, error);
    if (fd >= 0)
        unlink(path);
    return fd;
}
