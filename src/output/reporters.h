/* What the lines of a check's output mean. The tools that are known, and their lines, are tables in line_rules.c. */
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
	TOOL_PLAYWRIGHT,
	TOOL_BUN,
	TOOL_DENO,
	TOOL_NODE,
	TOOL_TAP,
	TOOL_GO,
	TOOL_NEXTEST,
	TOOL_CARGO,
	TOOL_RSPEC,
	TOOL_MINITEST,
	TOOL_TEST_UNIT,
	TOOL_PHPUNIT,
	TOOL_MIX,
	TOOL_DOTNET,
	TOOL_TSC, /* from here on, they run no tests */
	TOOL_ESLINT,
	TOOL_MYPY,
	TOOL_RUFF,
	TOOL_RUSTC,
	TOOL_JAVAC,
	TOOL_CSC,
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
	const char *joiner;       /* between a test's scope and its name; NULL: " > " */
	ToolId part_of;           /* a tool that prints this one's lines among its own, and sums them up itself */
	bool counts_lines;        /* its tests are counted line by line, so a log that was cut has no count */
	bool has_many_summaries;  /* in one run: one for each package, say */
	bool fails_after_summary; /* the line that counts the failures comes after the one that is the summary */
	bool has_unique_names;    /* so a name that comes twice is one test, with two subtests or faults */
	bool scope_is_file;
	bool may_pass_silently;
	bool lints; /* a type checker or a linter: what it finds may lie in the tests themselves */
} Tool;

extern const Tool TOOLS[TOOL_COUNT];

bool tool_runs_tests(ToolId tool);

typedef enum {
	/* The run. */
	LINE_REPORTS = 1 << 0,  /* the tool is certainly there */
	LINE_OPENS = 1 << 1,    /* its banner: a run begins, which is unfinished until a summary closes it */
	LINE_QUOTES = 1 << 2,   /* the same, unless a run of the tool is open already */
	LINE_CLOSES = 1 << 3,   /* its summary */
	LINE_VERBOSE = 1 << 4,  /* the tool is in a mode that prints a count when all tests pass */
	LINE_NO_TESTS = 1 << 5, /* one package has none */
	LINE_BROKE = 1 << 6,    /* some tests could not be run */
	LINE_CRASHED = 1 << 7,  /* some never reported, although a summary may follow */
	LINE_CUT = 1 << 8,      /* part of the log was left out here */
	LINE_COMMAND = 1 << 9,  /* a package manager starts a script */
	LINE_STOPS = 1 << 10,   /* a failure ends the run, unless there is also a LINE_WENT_ON */
	LINE_WENT_ON = 1 << 11,

	/* One test, or one fault. */
	LINE_PASSED = 1 << 12,
	LINE_FAILED = 1 << 13,
	LINE_SKIPPED = 1 << 14,
	LINE_COUNTED = 1 << 15,     /* no summary counts it, so the line does */
	LINE_NOT_A_TEST = 1 << 16,  /* the summary counts this failure as a test, but no passing run would */
	LINE_ERROR = 1 << 17,       /* one fault that is not a test */
	LINE_BUILD_ERROR = 1 << 18, /* a compiler's or a type checker's, or a count of them */
	LINE_UNLOADED = 1 << 19,    /* one file did not load */
	LINE_IN_WORDS = 1 << 20,    /* its counts are "2 failed, 1 passed" or "failures=2", in any order */

	/* Its worth to a reader. */
	LINE_NAMES = 1 << 21,      /* its name, or else all of it, tells this failure from others */
	LINE_WHOLE_CLUE = 1 << 22, /* all of it does, although it has a name */
	LINE_EXPLAINS = 1 << 23,   /* worth showing with a failure */
	LINE_NOISE = 1 << 24,      /* says nothing of what failed, whatever its words */
	LINE_TROUBLE = 1 << 25,    /* has a word such as "error" in it */
} LineMeaning;

/* What the name in a line is for. */
typedef enum {
	NAME_PLAIN,    /* a test's, within the line's own scope, or else the last one that was set */
	NAME_NESTED,   /* the same, and within the groups above it that are indented less */
	NAME_FALLBACK, /* a failing test's in a poorer form, for a run that prints no other */
	NAME_SCOPE,    /* the scope of the tests that follow */
	NAME_GROUP,
	NAME_PACKAGE,   /* the scope of the tests before it; the line's outcome is the whole package's */
	NAME_WITHDRAWN, /* the last test that was named is none */
} Naming;

typedef struct {
	const char *text;
	size_t number; /* from 1 */
	ToolId tool;
	unsigned meaning;
	Naming naming;
	ShapeMatch match;
} Line;

/* Splits printable text in place, and calls `visit` with each line that is not blank. */
void reporters_scan(char *text, void (*visit)(const Line *line, void *data), void *data);
