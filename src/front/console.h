/* The command line's output: results on stdout, errors on stderr, and with --json both as one object on stdout. */
#pragma once
#include "commands/command.h"
#include "front/spool.h"

typedef struct {
	Invocation invocation; /* first, so that its callbacks find the rest */
	const Command *command;
	Spool *spool;    /* takes all output once the command has told of its progress */
	int write_errno; /* why stdout could not be written, or 0 */
} Console;

/* Looks at the terminal, and fills the invocation but for its arguments. */
void console_init(Console *console);

/*
 * Prints the result, or else the error, and returns the exit status. A command whose output was lost
 * never exits 0. One that only reads ends the process as soon as that happens; any other finishes its work.
 */
int console_finish(Console *console, const json_t *result, const GError *error);
