/* The tests that one runner named, with their full names put together from its lines. */
#pragma once
#include "output/reporters.h"

typedef struct TestList TestList;

TestList *test_list_new(ToolId tool);
void test_list_free(TestList *list);

/* Takes any line of the runner but that of a package. */
void test_list_add_line(TestList *list, const Line *line);

/*
 * Puts the tests that have no scope yet into the package of `line`, and counts the package's failing tests. In a
 * package that passed, they were only printed by a test that passed, and become passing ones.
 */
int64_t test_list_close_package(TestList *list, const Line *line);

/* The file that the runner is in, or that `line` itself names; NULL if its scopes are no files. */
char *test_list_file(const TestList *list, const Line *line);

/* One name for each line with the `outcome`, which is LINE_PASSED, LINE_FAILED or LINE_SKIPPED. */
GPtrArray *test_list_names(const TestList *list, unsigned outcome);

/* How many of the failures that the summary counts as tests are none. */
int64_t test_list_not_tests(const TestList *list);
