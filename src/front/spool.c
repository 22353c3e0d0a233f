#include "front/spool.h"

#include "base/file.h"
#include "base/signals.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

enum {
	MAX_WAITING_BYTES = 256 * 1024,
	LINE_PATIENCE_MS = 20, /* a reader that keeps up sees each line before the work goes on */
	CLOSE_PATIENCE_MS = 1000,
};

typedef struct {
	int fd;
	size_t size;
	char bytes[];
} Piece;

struct Spool {
	pthread_t writer;
	size_t left_out_lines;
	int left_out_fd;

	GMutex lock; /* for all that follows */
	GCond changed;
	GQueue pieces; /* the first stays in it until it is written */
	size_t waiting_bytes;
	int stdout_errno;
	bool closed;
};

/* NULL once the spool is closed. */
static Piece *await_piece(Spool *spool)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&spool->lock);
	while (g_queue_is_empty(&spool->pieces) && !spool->closed)
		g_cond_wait(&spool->changed, &spool->lock);
	return g_queue_peek_head(&spool->pieces);
}

static void *write_pieces(void *data)
{
	Spool *spool = data;
	for (const Piece *piece = NULL; (piece = await_piece(spool));) {
		int fault = fd_write_all(piece->fd, piece->bytes, piece->size) ? 0 : errno;
		G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&spool->lock);
		if (piece->fd == STDOUT_FILENO && !spool->stdout_errno)
			spool->stdout_errno = fault;
		spool->waiting_bytes -= piece->size;
		g_free(g_queue_pop_head(&spool->pieces));
		g_cond_broadcast(&spool->changed);
	}
	return NULL;
}

Spool *spool_new(void)
{
	g_autofree Spool *spool = g_new0(Spool, 1);
	g_mutex_init(&spool->lock);
	g_cond_init(&spool->changed);

	/* The writer takes no signal: each has to interrupt the main thread's wait. */
	sigset_t all, before;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	int fault = pthread_create(&spool->writer, NULL, write_pieces, spool);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return fault ? NULL : g_steal_pointer(&spool);
}

static void push(Spool *spool, int fd, const char *bytes, size_t size)
{
	Piece *piece = g_malloc(sizeof *piece + size);
	*piece = (Piece){ fd, size };
	memcpy(piece->bytes, bytes, size);
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&spool->lock);
	g_queue_push_tail(&spool->pieces, piece);
	spool->waiting_bytes += size;
	g_cond_broadcast(&spool->changed);
}

void spool_add(Spool *spool, int fd, const char *bytes, size_t size)
{
	if (spool->left_out_lines) {
		g_autofree char *notice = g_strdup_printf("[%zu lines were left out while the output was not read]\n",
		                                          spool->left_out_lines);
		push(spool, spool->left_out_fd, notice, strlen(notice));
		spool->left_out_lines = 0;
	}
	push(spool, fd, bytes, size);
}

/* Waits at most `patience_ms` for all to be written, and returns how many bytes are still to be. */
static size_t await_writing(Spool *spool, int64_t patience_ms)
{
	int64_t until = g_get_monotonic_time() + patience_ms * G_TIME_SPAN_MILLISECOND;
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&spool->lock);
	for (bool patient = patience_ms > 0; patient && spool->waiting_bytes;)
		patient = g_cond_wait_until(&spool->changed, &spool->lock, until);
	return spool->waiting_bytes;
}

void spool_offer_line(Spool *spool, int fd, const char *line)
{
	size_t waiting_bytes = await_writing(spool, 0);
	if (waiting_bytes > MAX_WAITING_BYTES) {
		spool->left_out_lines++;
		spool->left_out_fd = fd;
		return;
	}
	spool_add(spool, fd, line, strlen(line));
	if (!waiting_bytes)
		await_writing(spool, LINE_PATIENCE_MS);
}

int spool_close(Spool *spool)
{
	while (await_writing(spool, CLOSE_PATIENCE_MS)) {
		if (signals_caught())
			return 0; /* the writer keeps the spool, and ends with the process */
	}
	g_mutex_lock(&spool->lock);
	spool->closed = true;
	g_cond_broadcast(&spool->changed);
	g_mutex_unlock(&spool->lock);
	pthread_join(spool->writer, NULL);

	int fault = spool->stdout_errno;
	g_cond_clear(&spool->changed);
	g_mutex_clear(&spool->lock);
	g_free(spool);
	return fault;
}
