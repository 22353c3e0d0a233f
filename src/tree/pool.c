#include "tree/pool.h"

#include <pthread.h>

enum {
	MAX_HANDS = 8,
	FILES_BEFORE_HELP = 500,
	HELPER_STACK_BYTES = 1024 * 1024,
};

typedef struct Shared Shared;

struct Crew {
	Shared *shared;
	GQueue jobs; /* those that this thread added, the newest first */
	pthread_t thread;
};

/* On pthreads, because ThreadSanitizer does not understand GLib's locks. */
struct Shared {
	CrewTask *task;
	void *data;
	pthread_mutex_t lock;
	pthread_cond_t stirred;
	size_t unfinished, files, hand_count;
	Crew hands[MAX_HANDS]; /* the caller's, then the helpers' */
};

Crew *crew_new(CrewTask *task, void *data)
{
	Shared *shared = g_new(Shared, 1);
	*shared = (Shared){ task, data, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .hand_count = 1 };
	for (size_t i = 0; i < MAX_HANDS; i++)
		shared->hands[i].shared = shared;
	return shared->hands;
}

void crew_add(Crew *crew, void *job)
{
	Shared *shared = crew->shared;
	pthread_mutex_lock(&shared->lock);
	g_queue_push_head(&crew->jobs, job);
	shared->unfinished++;
	pthread_cond_signal(&shared->stirred);
	pthread_mutex_unlock(&shared->lock);
}

/* Its own newest, else another's oldest: each thread stays in one part of the tree, which lies close in memory. */
static void *take_job(Crew *crew)
{
	void *job = g_queue_pop_head(&crew->jobs);
	for (size_t i = 0; !job && i < crew->shared->hand_count; i++)
		job = g_queue_pop_tail(&crew->shared->hands[i].jobs);
	return job;
}

static void *work(void *data)
{
	Crew *crew = data;
	Shared *shared = crew->shared;
	pthread_mutex_lock(&shared->lock);
	while (shared->unfinished) {
		void *job = take_job(crew);
		if (!job) {
			pthread_cond_wait(&shared->stirred, &shared->lock);
			continue;
		}
		pthread_mutex_unlock(&shared->lock);
		shared->task(crew, job, shared->data);
		pthread_mutex_lock(&shared->lock);
		shared->unfinished--;
	}
	pthread_cond_broadcast(&shared->stirred);
	pthread_mutex_unlock(&shared->lock);
	return NULL;
}

/* A thread that cannot start only makes the work slower. */
static void start_helpers(Shared *shared)
{
	pthread_attr_t attributes;
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, HELPER_STACK_BYTES);
	for (size_t wanted = MIN(g_get_num_processors(), MAX_HANDS); shared->hand_count < wanted;
	     shared->hand_count++) {
		Crew *helper = &shared->hands[shared->hand_count];
		if (pthread_create(&helper->thread, &attributes, work, helper) != 0)
			break;
	}
	pthread_attr_destroy(&attributes);
}

void crew_count(Crew *crew, size_t files)
{
	Shared *shared = crew->shared;
	pthread_mutex_lock(&shared->lock);
	if (shared->files < FILES_BEFORE_HELP && shared->files + files >= FILES_BEFORE_HELP)
		start_helpers(shared);
	shared->files += files;
	pthread_mutex_unlock(&shared->lock);
}

void crew_finish(Crew *crew)
{
	Shared *shared = crew->shared;
	work(crew);
	for (size_t i = 1; i < shared->hand_count; i++)
		pthread_join(shared->hands[i].thread, NULL);
	g_free(shared);
}
