/*
 * The command table: the one description from which the option parser, --help, the man page, the
 * shell completions and the MCP tools are made.
 *
 * A command gets its arguments as JSON that a front end has already checked against its parameters,
 * and returns a JSON object; text is rendered from that. Commands never print or exit.
 */
#pragma once
#include "base/json.h"

typedef enum {
	PARAM_FLAG, /* true, or absent */
	PARAM_TEXT,
	PARAM_PATH,   /* text that names a file or folder, and so may hold any bytes */
	PARAM_COUNT,  /* a whole number from 1 to 10^15 */
	PARAM_AMOUNT, /* a number above 0, up to 10^12 */
	PARAM_NUMBER, /* any number within 10^12 of 0 */
} ParamType;

typedef enum {
	PARAM_REQUIRED = 1 << 0,
	PARAM_REPEATED = 1 << 1,     /* its value is an array */
	PARAM_POSITIONAL = 1 << 2,   /* given without its name */
	PARAM_AFTER_DASHES = 1 << 3, /* all that follows "--", as an array */
	PARAM_MAY_BE_ZERO = 1 << 4,  /* for a count or an amount */
	PARAM_FOR_PEOPLE = 1 << 5,   /* as COMMAND_FOR_PEOPLE, for this option alone */
	PARAM_COMMON = 1 << 6,       /* one of the ten that most people need: a long help opens with them */
} ParamFlags;

/* The headings of a long help, in their order. */
typedef enum {
	TOPIC_UNSTATED, /* that of the row above; in a table's first row, "Other options" */
	TOPIC_GOAL,
	TOPIC_CHECKS,
	TOPIC_SCOPE,
	TOPIC_GATES,
	TOPIC_LIMITS,
	TOPIC_AGENT,
	TOPIC_RUNNING,
	TOPIC_OTHER,
} ParamTopic;

typedef struct {
	const char *name; /* "lease-minutes": the option, and the key in Invocation.args */
	ParamType type;
	unsigned flags;
	const char *placeholder; /* "MINUTES"; NULL for a flag */
	const char *help;
	const char *const *choices; /* NULL-terminated, or NULL */
	char letter;                /* a short option, or 0 */
	ParamTopic topic;
	/* A key under which the texts of several options also go, in the order given, as NAME=TEXT; or NULL. */
	const char *sequence;
} Param;

typedef enum {
	COMMAND_ON_GOAL = 1 << 0,   /* takes --state and --goal */
	COMMAND_READ_ONLY = 1 << 1, /* changes no state */
	COMMAND_MCP_TOOL = 1 << 2,
	COMMAND_FOR_PEOPLE = 1 << 3,   /* refused when $RAPHAEL_ROLE is set */
	COMMAND_PRINTS_JSON = 1 << 4,  /* its text form is its JSON, indented; it needs no `render` */
	COMMAND_PRINTS_VALUE = 1 << 5, /* scripts capture its text, so its steps are told on stderr */
} CommandFlags;

typedef enum {
	SECTION_RUN,    /* starting and steering a goal */
	SECTION_VIEW,   /* looking at one */
	SECTION_KERNEL, /* the single transitions */
	SECTION_HOST,   /* inside an agent's own window */
	SECTION_ABOUT,  /* the program itself */
} CommandSection;

typedef struct Invocation Invocation;
struct Invocation {
	json_t *args;    /* by parameter name; what was not given is absent */
	json_t *origins; /* the Origin of each argument that a settings file gave; may be NULL (commands/params.h) */
	bool json;       /* the result is wanted as JSON */
	bool colour;     /* stdout is a terminal, and NO_COLOR is not set */
	int columns;     /* of that terminal, else 0 */
	/* Tells of a step as it happens, a line or more without the last newline. The front end makes it printable. */
	void (*say)(Invocation *invocation, const char *text);
	/* Writes to stdout at once and as it is, for a command that streams (a live view, a hook's answer). */
	void (*write)(Invocation *invocation, const char *bytes, size_t size);
	int exit_status; /* a command that returns a result sets this if the answer is not 0 */
};

enum {
	COMMAND_MAX_PARAM_GROUPS = 8,
};

typedef struct {
	const char *name;
	CommandSection section;
	unsigned flags;
	const char *summary;                           /* one line */
	const char *description;                       /* more, for --help and the man page; or NULL */
	const Param *params[COMMAND_MAX_PARAM_GROUPS]; /* lists that end in { 0 }, so that commands can share one */
	json_t *(*run)(Invocation *invocation, GError **error);
	/*
	 * Appends the text form. The front end strips control characters from it, all but the colours
	 * (SGR sequences) that it keeps when invocation->colour is set. NULL prints the result's "message".
	 */
	void (*render)(const Invocation *invocation, const json_t *result, GString *out);
	const char *const *omitted; /* the parameters of those lists that it does not take; NULL-terminated, or NULL */
} Command;

/* Each family of commands is a file that defines one array, ending in { 0 }. NULL-terminated. */
extern const Command *const COMMAND_FAMILIES[];

/* --state and --goal. */
extern const Param GOAL_PARAMS[];

const Command *command_find(const char *name);

/* Runs a command, unless it or one of its options is for people and the caller is an agent. */
json_t *command_run(const Command *command, Invocation *invocation, GError **error);
