/* What the lines of a check's output mean, by one table of the tools that are known. */
#pragma once
#include "output/shape.h"

/* Of several tools in one output, the first in this order names the reading. */
typedef enum {
	TOOL_UNKNOWN,
	TOOL_CTEST,
	TOOL_MESON,
	TOOL_MAVEN,
	TOOL_GRADLE,
	TOOL_PYTEST,
	TOOL_UNITTEST,
	TOOL_JEST,
	TOOL_VITEST,
	TOOL_MOCHA,
	TOOL_NODE,
	TOOL_TAP,
	TOOL_GO,
	TOOL_CARGO,
	TOOL_TSC,
	TOOL_ESLINT,
	TOOL_MYPY,
	TOOL_RUFF,
	TOOL_RUSTC,
	TOOL_JAVAC,
	TOOL_GO_BUILD,
	TOOL_CC,
	TOOL_COUNT,
} ToolId;

typedef enum {
	COUNTS_NEVER, /* it runs no tests, or prints no count when they pass */
	COUNTS_ALWAYS,
	COUNTS_IF_VERBOSE,
} Counting;

typedef struct {
	const char *name;
	Counting counting;
	bool has_no_summary; /* its tests are counted line by line, so a log that was cut has no count */
	ToolId part_of;      /* a tool that prints this one's lines among its own, and sums them up itself */
	bool lints;          /* a type checker or a linter: what it finds may lie in the tests themselves */
} Tool;

extern const Tool TOOLS[TOOL_COUNT];

typedef enum {
	LINE_REPORTS = 1 << 0,    /* the tool is certainly there; ends what LINE_QUOTES began */
	LINE_PASSED = 1 << 1,     /* one test passed */
	LINE_FAILED = 1 << 2,     /* one test failed */
	LINE_SKIPPED = 1 << 3,    /* one test was skipped */
	LINE_ERROR = 1 << 4,      /* one fault that is not a test */
	LINE_NAMES = 1 << 5,      /* its name, or else all of it, tells this failure from others */
	LINE_BROKE = 1 << 6,      /* some tests could not be run */
	LINE_NOT_A_TEST = 1 << 7, /* the summary counts this failure as a test, but no passing run would */
	LINE_VERBOSE = 1 << 8,    /* the tool is in a mode that prints a count when all tests pass */
	LINE_QUOTES = 1 << 9,     /* what follows may be the output of the tests, other tools' summaries included */
	LINE_EXPLAINS = 1 << 10,  /* worth showing with a failure */
	LINE_NOISE = 1 << 11,     /* says nothing of what failed, whatever its words */
	LINE_IN_WORDS = 1 << 12,  /* its counts are "2 failed, 1 passed" or "failures=2", in any order */
	LINE_TROUBLE = 1 << 13,   /* has a word such as "error" in it */
	LINE_CUT = 1 << 14,       /* part of the log was left out here */
} LineMeaning;

typedef struct {
	const char *text;
	ToolId tool;
	unsigned meaning;
	ShapeMatch match;
} Line;

/* Splits printable text in place, and calls `visit` with each line that is not blank. */
void reporters_scan(char *text, void (*visit)(const Line *line, void *data), void *data);
