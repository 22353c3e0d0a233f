/* The Kubernetes objects of one goal: a volume, a ConfigMap with its input, and a Job. Pure. */
#pragma once
#include "batch/batch.h"

#define MANIFEST_SELECTOR "app.kubernetes.io/managed-by=raphael"

/* What all the Jobs of a batch have in common. Borrowed. */
typedef struct {
	const char *image;
	const char *secret;      /* whose keys become variables of the pod */
	const char *volume_size; /* "10Gi" */
	const char *repository;  /* the address that a pod clones */
	const char *branch;      /* the name that the commit gets in the clone */
	const char *folder;      /* the project's, from the top of the repository */
	const char *user_name, *user_email;
} PodTemplate;

/* The name of the goal's volume. Those of its Jobs have their round after it. */
char *manifests_volume_name(const PodTemplate *pod, const BatchGoal *goal);

/* A List that ends in the Job that goal->result names. `contract` is the text of the goal's; NULL for an issue. */
json_t *manifests_for_goal(const PodTemplate *pod, const Batch *batch, const BatchGoal *goal, const char *contract);
