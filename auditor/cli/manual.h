/* --help, the manual page and the completions, from the tables that the program itself uses. */
#pragma once

char *manual_help(void);
char *manual_page(void);
char *manual_completion(void);
