#include "tree/crew.h"

#include <pthread.h>

enum {
	MAX_HELPERS = 7,
	FILES_BEFORE_HELP = 500,
	HELPER_STACK_BYTES = 1024 * 1024,
};

/* On pthreads, because ThreadSanitizer does not understand GLib's locks. */
struct Crew {
	CrewTask *task;
	void *data;
	pthread_mutex_t lock;
	pthread_cond_t stirred;
	GPtrArray *jobs;
	size_t unfinished, files;
	pthread_t helpers[MAX_HELPERS];
	size_t helper_count;
};

Crew *crew_new(CrewTask *task, void *data)
{
	Crew *crew = g_new(Crew, 1);
	*crew = (Crew){ task, data, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, g_ptr_array_new() };
	return crew;
}

void crew_add(Crew *crew, void *job)
{
	pthread_mutex_lock(&crew->lock);
	g_ptr_array_add(crew->jobs, job);
	crew->unfinished++;
	pthread_cond_signal(&crew->stirred);
	pthread_mutex_unlock(&crew->lock);
}

static void *work(void *data)
{
	Crew *crew = data;
	pthread_mutex_lock(&crew->lock);
	while (crew->unfinished) {
		if (!crew->jobs->len) {
			pthread_cond_wait(&crew->stirred, &crew->lock);
			continue;
		}
		void *job = g_ptr_array_steal_index(crew->jobs, crew->jobs->len - 1);
		pthread_mutex_unlock(&crew->lock);
		crew->task(crew, job, crew->data);
		pthread_mutex_lock(&crew->lock);
		crew->unfinished--;
	}
	pthread_cond_broadcast(&crew->stirred);
	pthread_mutex_unlock(&crew->lock);
	return NULL;
}

/* A thread that cannot start only makes the work slower. */
static void start_helpers(Crew *crew)
{
	pthread_attr_t attributes;
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, HELPER_STACK_BYTES);
	size_t wanted = MIN(g_get_num_processors() - 1, MAX_HELPERS);
	while (crew->helper_count < wanted &&
	       pthread_create(&crew->helpers[crew->helper_count], &attributes, work, crew) == 0)
		crew->helper_count++;
	pthread_attr_destroy(&attributes);
}

void crew_count(Crew *crew, size_t files)
{
	pthread_mutex_lock(&crew->lock);
	if (crew->files < FILES_BEFORE_HELP && crew->files + files >= FILES_BEFORE_HELP)
		start_helpers(crew);
	crew->files += files;
	pthread_mutex_unlock(&crew->lock);
}

void crew_finish(Crew *crew)
{
	work(crew);
	for (size_t i = 0; i < crew->helper_count; i++)
		pthread_join(crew->helpers[i], NULL);
	g_ptr_array_unref(crew->jobs);
	g_free(crew);
}
