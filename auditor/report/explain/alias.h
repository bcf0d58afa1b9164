/* Stand-ins for what must not go into a public ticket. The same text always gets the same one. */
#pragma once
#include <glib.h>
#include <stdbool.h>

typedef struct aliases Aliases;

/* When off, every text is only made printable. */
Aliases *aliases_new(bool on);
/* A stand-in such as `user1` for a name of that kind. It lives as long as aliases. */
const char *alias_name(Aliases *aliases, const char *kind, const char *name);
/* text with paths, addresses, numeric ids of users, and the names given so far replaced. */
const char *alias_text(Aliases *aliases, const char *text);
void aliases_free(Aliases *aliases);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Aliases, aliases_free)
