/* The tables by which reporters_scan() reads a line. */
#pragma once
#include "output/reporters.h"

/* The part of a runner's output that the scan is in, where one shape means different things in different parts. */
typedef enum {
	IN_ANY,
	IN_OTHER,
	IN_BUN_RUN,
	IN_BUN_RECAP,
	IN_DENO_RUN,
	IN_DOTNET_SUMMARY,
	IN_JEST_TREE,
	IN_JEST_RECAP,
	IN_MESON_RECAP,
	IN_MINITEST_RESULTS,
	IN_MINITEST_FAILURE,
	IN_MIX_SUMMARY,
	IN_MOCHA_FAILURES,
	IN_MOCHA_TITLE,
	IN_NEXTEST_RUN,
	IN_NEXTEST_RECAP,
	IN_NODE_RECAP,
	IN_PHPUNIT_FAILURES,
	IN_PHPUNIT_SKIPS,
	IN_PLAYWRIGHT_RUN,
	IN_PLAYWRIGHT_FAILED,
	IN_PLAYWRIGHT_FLAKY,
	IN_PYTEST_FAILURES,
	IN_TEST_UNIT_RUN,
	IN_UNITTEST_SUMMARY,
	IN_VITEST_SUITES,
} OutputPart;

typedef struct {
	ToolId tool;
	const char *shape;
	unsigned meaning;
	Naming naming;
	OutputPart only; /* where the rule applies */
	OutputPart begins;
	bool message_follows; /* the name runs on into " - MESSAGE" */
} LineRule;

/* The first rule that fits a line wins, but those that begin with a wildcard come after all others. */
extern const LineRule LINE_RULES[];
extern const size_t LINE_RULE_COUNT;

/* A word beside a number of a summary. One with a blank in front follows its number. */
typedef struct {
	const char *word; /* NULL ends the table */
	CountKind kind;   /* COUNT_KINDS: the number counts for nothing */
	ToolId tool;      /* the only one that uses it, or TOOL_UNKNOWN */
} CountWord;

extern const CountWord COUNT_WORDS[];
