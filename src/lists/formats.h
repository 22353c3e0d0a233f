/*
 * The formats of task lists: for each, a test that tells it and a reader that applies its meaning. The table in list.c
 * tries the tests in order. A reader must also cope with a file that its test would not take: --from-format skips it.
 */
#pragma once
#include "lists/document.h"
#include "lists/outline.h"

/* A list before it is read. Only what its syntax has is set. */
typedef struct {
	const char *path;
	const char *text; /* with Unix line ends */
	const Document *document;
	Outline *outline;
} ListFile;

typedef bool FormatTest(const ListFile *file);
typedef bool FormatReader(TaskList *list, const ListFile *file, GError **error);

/* Markdown */
FormatTest is_backlog_task, is_bmad_story, is_spec_kit, is_superpowers, has_task_headings, is_phased, is_kiro,
        is_openspec;
FormatReader read_backlog_task, read_bmad_story, read_spec_kit, read_task_headings, read_phases, read_checklist;

/* JSON and YAML */
FormatTest is_beads, is_github_issues, is_task_master;
FormatReader read_beads, read_github_issues, read_task_master, read_data;

/* These parse for themselves. */
FormatTest is_sprint_status, is_tracker_csv;
FormatReader read_sprint_status, read_tracker_csv, read_backlog_folder;
