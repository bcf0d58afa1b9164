/* Finds the log files that --logs names, and groups each with its rotated copies. */
#pragma once
#include "util/reader.h"

typedef struct {
    char *path;
    int64_t modified; /* 0 where that says nothing, as for a pipe */
    uint64_t inode;
    int64_t size;
    int fd;         /* of a file that has no path; else -1 */
    bool cut_short; /* known to lack its end */
} LogFile;

typedef struct {
    char *stem;    /* the path without what rotation adds */
    char *node;    /* what %n or %h matched; may be NULL */
    GArray *files; /* of LogFile, oldest first */
} LogGroup;

typedef struct {
    GPtrArray *groups;
    GHashTable *by_stem, *seen;
    GPtrArray *failures; /* borrowed; takes what cannot be read inside a folder */
} LogFiles;

LogFiles *log_files_new(GPtrArray *failures);
/* A file, a folder, a pattern with %n, %h or wildcards, or "-". Naming nothing is an error. */
bool log_files_add(LogFiles *files, const char *name, GError **error);
/* What a pattern matches, with the rotated copies. Returns their count. */
size_t log_files_add_matches(LogFiles *files, const char *pattern, bool only_readable);
/* Takes over fd. */
void log_files_add_fd(LogFiles *files, const char *name, int fd, bool cut_short);
void log_files_free(LogFiles *files); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LogFiles, log_files_free)

Reader *log_file_open(const LogFile *file, GError **error);
/* `slurmd.log` of `slurmd.log.2.gz` or `slurmd.log-20240305`. */
Slice log_path_stem(Slice path);
