/* The options that describe a goal. commands/params.c fills them, and refuses those that contradict each other. */
#pragma once
#include "base/option.h"

/* Each is the key of the same name in a contract's "limits". */
typedef struct {
	CountOption max_iterations;
	CountOption iteration_window;
	NumberOption max_minutes;
	CountOption max_tokens;
	NumberOption max_cost;
	TextOption deadline;
	CountOption max_recoveries;
	CountOption max_stalls;
	CountOption max_task_stalls;
	CountOption max_repeats;
	CountOption max_workers;
} LimitOptions;

/* Tests that may go on failing, in every check. */
typedef struct {
	ListOption globs;
	FlagOption no_new_failures;
} KnownFailureOptions;

typedef struct {
	/* What is to be done. Beside `contract`, only `project`, `goal` and `limits` are read. */
	TextOption objective;
	TextOption objective_file;
	TextOption from;
	TextOption from_format;
	FlagOption include_done;
	FlagOption mark_done;
	TextOption contract;
	TextOption project;
	TextOption goal;

	/* The checks. */
	ListOption checks;
	ListOption hidden_checks;
	ListOption results;
	KnownFailureOptions known_failures;
	CountOption runs;
	FlagOption no_count_tests;
	TextOption metric;
	NumberOption at_least;
	NumberOption at_most;
	FlagOption minimize, maximize;
	NumberOption check_timeout;
	TextOption check_wrapper;

	/* The scope. */
	ListOption allow;
	ListOption prohibit;
	ListOption freeze;
	ListOption unfreeze;
	ListOption ignore;

	/* The gates. */
	FlagOption feature;
	FlagOption if_failing;
	FlagOption review;
	FlagOption review_if_suspect;
	FlagOption no_review;
	FlagOption clean;
	FlagOption pr; /* adds `clean` and `setup` to a contract file too */
	TextOption setup;
	FlagOption repro;
	FlagOption cleanup;
	FlagOption no_cleanup;
	CountOption visual;
	TextOption reference;

	LimitOptions limits;
	FlagOption fresh, worktree; /* which earlier goal a list follows, if any */
	TextOption branch;
	CountOption parallel; /* raises limits.max_workers */
	CountOption best_of;  /* raises a list's default limit */
	FlagOption optimistic;
	bool omx_list_is_spent; /* an earlier goal took OMX_LIST as it is now, so a session does not take it again */
} RequestOptions;

typedef struct {
	TextOption contract; /* a file that replaces the goal's contract */
	LimitOptions limits;
	KnownFailureOptions known_failures; /* added to those of the contract */
} AmendOptions;
