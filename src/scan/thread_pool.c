#include "scan/thread_pool.h"

#include <pthread.h>

enum {
	MAX_THREADS = 8,
	FILES_BEFORE_THREADS = 500,
	THREAD_STACK_BYTES = 1024 * 1024,
};

typedef struct ThreadPool ThreadPool;

struct PoolThread {
	ThreadPool *pool;
	GQueue jobs; /* those that this thread added, the newest first */
	pthread_t id;
};

/* On pthreads, because ThreadSanitizer does not understand GLib's locks. */
struct ThreadPool {
	PoolTask *task;
	void *data;
	pthread_mutex_t lock;
	pthread_cond_t jobs_changed;
	size_t unfinished, files, thread_count;
	PoolThread threads[MAX_THREADS]; /* the caller's, then those that the pool started */
};

PoolThread *thread_pool_new(PoolTask *task, void *data)
{
	ThreadPool *pool = g_new(ThreadPool, 1);
	*pool = (ThreadPool){ task, data, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .thread_count = 1 };
	for (size_t i = 0; i < MAX_THREADS; i++)
		pool->threads[i].pool = pool;
	return pool->threads;
}

void thread_pool_add(PoolThread *thread, void *job)
{
	ThreadPool *pool = thread->pool;
	pthread_mutex_lock(&pool->lock);
	g_queue_push_head(&thread->jobs, job);
	pool->unfinished++;
	pthread_cond_signal(&pool->jobs_changed);
	pthread_mutex_unlock(&pool->lock);
}

/* Its own newest, else another's oldest: each thread stays in one part of the tree, which lies close in memory. */
static void *take_job(PoolThread *thread)
{
	void *job = g_queue_pop_head(&thread->jobs);
	for (size_t i = 0; !job && i < thread->pool->thread_count; i++)
		job = g_queue_pop_tail(&thread->pool->threads[i].jobs);
	return job;
}

static void *work(void *data)
{
	PoolThread *thread = data;
	ThreadPool *pool = thread->pool;
	pthread_mutex_lock(&pool->lock);
	while (pool->unfinished) {
		void *job = take_job(thread);
		if (!job) {
			pthread_cond_wait(&pool->jobs_changed, &pool->lock);
			continue;
		}
		pthread_mutex_unlock(&pool->lock);
		pool->task(thread, job, pool->data);
		pthread_mutex_lock(&pool->lock);
		pool->unfinished--;
	}
	pthread_cond_broadcast(&pool->jobs_changed);
	pthread_mutex_unlock(&pool->lock);
	return NULL;
}

/* A thread that cannot start only makes the work slower. */
static void start_threads(ThreadPool *pool)
{
	pthread_attr_t attributes;
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
	for (size_t wanted = MIN(g_get_num_processors(), MAX_THREADS); pool->thread_count < wanted;
	     pool->thread_count++) {
		PoolThread *thread = &pool->threads[pool->thread_count];
		if (pthread_create(&thread->id, &attributes, work, thread) != 0)
			break;
	}
	pthread_attr_destroy(&attributes);
}

void thread_pool_count_work(PoolThread *thread, size_t files)
{
	ThreadPool *pool = thread->pool;
	pthread_mutex_lock(&pool->lock);
	if (pool->files < FILES_BEFORE_THREADS && pool->files + files >= FILES_BEFORE_THREADS)
		start_threads(pool);
	pool->files += files;
	pthread_mutex_unlock(&pool->lock);
}

void thread_pool_finish(PoolThread *thread)
{
	ThreadPool *pool = thread->pool;
	work(thread);
	for (size_t i = 1; i < pool->thread_count; i++)
		pthread_join(pool->threads[i].id, NULL);
	g_free(pool);
}
