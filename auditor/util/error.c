#include "util/error.h"

#include <errno.h>

bool fail(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(
        error, g_error_new_valist(g_quark_from_static_string("audit"), 0, format, arguments));
    va_end(arguments);
    return false;
}

bool fail_errno(GError **error, const char *action, const char *path)
{
    return fail(error, "cannot %s %s: %s", action, path, g_strerror(errno));
}
