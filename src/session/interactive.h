/*
 * A host's own interactive program, and the command line that gives it instructions, hooks, the MCP server and
 * the roles for one run. No file of the user's is written.
 */
#pragma once
#include "install/install_plan.h"

typedef struct {
	const char *root;
	const char *folder;       /* the session's own, for files that the command line names */
	const char *program;      /* this `raphael` */
	const char *instructions; /* to append to the host's own */
	GStrv roles;              /* of HOST_ROLES: those that the host does not have */
	bool needs_hooks;
	GStrv argv; /* the options are added here */
} Opening;

typedef struct {
	const char *name; /* of the program, and of the installer's harness */
	const Harness *harness;
	const char *prompt_sign;
	const char *const *taken_options; /* given again, they would replace ours */
	/* The user's own instructions that the host would not read in this session, each under a heading; or "". */
	char *(*unread_notes)(const char *root);
	bool (*add_options)(Opening *opening, GError **error);
} InteractiveHost;

extern const InteractiveHost INTERACTIVE_CLAUDE, INTERACTIVE_CODEX;

/* NULL-terminated. */
extern const char *const INTERACTIVE_NAMES[];

/* NULL if no host has that name. */
const InteractiveHost *interactive_host(const char *name);

/* The host of that name, else of $RAPHAEL_AGENT, else the first on PATH, if it can take the user's `arguments`. */
const InteractiveHost *interactive_choose(const char *name, char *const *arguments, GError **error);

/* A file or folder in a host's configuration folder: the project's, or with a NULL `root` the user's. */
char *interactive_path(const Harness *harness, const char *root, const char *name);

/* The printable text of a file of the user's; NULL if it is no regular file, or is too large to be notes. */
char *interactive_read(const char *path);

/* The bundled definition of a role, which is Codex's form of it. */
const char *interactive_role_toml(const char *role);
