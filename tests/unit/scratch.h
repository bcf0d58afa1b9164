/* Files for one test. Each test is a process of its own, whose working folder this changes. */
#pragma once
#include "suite.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static inline int scratch_remove(const char *path, const struct stat *status G_GNUC_UNUSED,
                                 int kind G_GNUC_UNUSED, struct FTW *place G_GNUC_UNUSED)
{
    return remove(path);
}

static inline void scratch_enter(void)
{
    g_autofree char *folder = g_dir_make_tmp("audit-test-XXXXXX", NULL);
    ck_assert_int_eq(chdir(folder), 0);
}

static inline void scratch_leave(void)
{
    g_autofree char *folder = g_get_current_dir();
    ck_assert_int_eq(nftw(folder, scratch_remove, 4, FTW_DEPTH | FTW_PHYS), 0);
}

static inline const char *scratch_write_bytes(const char *path, const void *bytes, size_t size)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    FILE *file = fopen(path, "w");
    ck_assert(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
    return path;
}

static inline const char *scratch_write(const char *path, const char *text)
{
    return scratch_write_bytes(path, text, strlen(text));
}

#define USE_SCRATCH(tests) tcase_add_checked_fixture(tests, scratch_enter, scratch_leave)
