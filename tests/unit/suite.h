/* Each test_*.c is a program of its own: it defines add_tests, and main.c runs them. */
#pragma once
#include <check.h>
#include <glib.h>

void add_tests(TCase *tests);

/* Runs test once for each row of an array; the row's index is _i. */
#define ADD_TABLE(tests, test, rows) tcase_add_loop_test(tests, test, 0, G_N_ELEMENTS(rows))
