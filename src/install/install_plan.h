/* What the installer means to do to one host: the files' contents before and after, and a report. */
#pragma once
#include "install/install.h"

#define MCP_SERVER_NAME "raphael"

enum {
	/* The hosts' default of about a minute would cut `verify` short. */
	MCP_TIMEOUT_SECONDS = 24 * 60 * 60,
};

typedef struct {
	char *path;
	GString *before;            /* NULL: there is no such file */
	GString *after;             /* NULL: there will be none */
	bool bom_before, bom_after; /* split off when the file is read; install_plan_apply() puts them back */
	int mode;
	bool disposable; /* all of `before` is ours, and needs no backup */
	char *backup;    /* once it is made */
} PlannedFile;

typedef enum {
	TARGET_CURRENT,
	TARGET_MISSING,
	TARGET_OUTDATED, /* as another version wrote it */
	TARGET_MODIFIED,
	TARGET_UNTRUSTED,
} TargetState;

/* A whole file of ours, or an entry of ours in one of the user's. */
typedef struct {
	InstallPart part;
	PlannedFile *file;
	const char *entry; /* NULL for a whole file */
	TargetState state;
	bool changes;
} Target;

typedef struct {
	const AgentProgram *agent;
	bool removing;
	char *project;     /* NULL at user level */
	char *base;        /* the project, or the home folder */
	char *folder;      /* the configuration folder at this level */
	char *user_folder; /* and at user level */
	char *program;     /* how the host is to start raphael */
	json_t *recorded;  /* the manifest as found; NULL if there is none */
	json_t *manifest;  /* as it will be */
	InstallPart part;  /* the one being planned */
	GPtrArray *files;  /* of PlannedFile, in the order of writing */
	GPtrArray *targets;
	GStrv notes;
	GStrv problems; /* what stops a part from working, and only the user can mend */
} InstallPlan;

InstallPlan *install_plan_new(const AgentProgram *agent, const char *project, bool removing);
void install_plan_free(InstallPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(InstallPlan, install_plan_free)

/* The installer's own folder, for the manifest and the backups, within a configuration folder. */
#define PLAN_RECORDS "raphael-loop"

/* The file `name` in `folder`, read on first use and at first unchanged. `mode` is for a new file. */
PlannedFile *install_plan_file(InstallPlan *plan, const char *folder, const char *name, int mode, GError **error);

/* Sets what the file will hold; NULL removes it. */
void install_plan_content(PlannedFile *file, const char *content, size_t size);

Target *install_plan_target(InstallPlan *plan, PlannedFile *file, const char *entry, TargetState state, bool changes);

/* Adds a sentence to plan->notes or plan->problems. */
void install_plan_say(GStrv *list, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Whether a settings file's `program` means raphael, wherever it was installed at the time. */
bool install_plan_is_our_program(const InstallPlan *plan, const char *program);

/*
 * For the `env_vars` of Codex, which gives an MCP server few variables but those named there: the names of ours, and of
 * all in this environment, since `verify` runs checks that may need any of them.
 */
json_t *codex_server_variables(void);

/* Plans the hooks or the MCP server, as plan->part says, in each SettingsFormat. */
MUST_CHECK bool plan_claude_settings(InstallPlan *plan, GError **error);
MUST_CHECK bool plan_codex_settings(InstallPlan *plan, GError **error);
MUST_CHECK bool plan_dsh_settings(InstallPlan *plan, GError **error);

/* Makes every backup, then every change. */
MUST_CHECK bool install_plan_apply(InstallPlan *plan, GError **error);
