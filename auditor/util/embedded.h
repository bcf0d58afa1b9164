/* Files that the build copies into the program: the queries in sql/ and the page's assets. */
#pragma once

/* Declares name as the text of the file at path, which is relative to the project's root. */
#define EMBED(name, path)                                                                          \
    __asm__(".pushsection .rodata\n.globl " #name "\n.hidden " #name "\n" #name                    \
            ": .incbin \"" path "\"\n.byte 0\n.popsection");                                       \
    extern const char name[] /* NOLINT(bugprone-macro-parentheses): a name being declared */
