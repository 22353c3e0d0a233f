#include "view/terminal.h"

#include "base/signals.h"
#include "base/text.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
	DEFAULT_ROWS = 24,
	DEFAULT_COLUMNS = 80,
	CONTROL_D = 4,
	CONTROL_L = 12,
};

static volatile sig_atomic_t suspend_asked;

/* For SIGWINCH it only has to end the wait. */
static void note_signal(int number)
{
	suspend_asked |= number == SIGTSTP;
}

bool terminal_is_drawable(void)
{
	return isatty(STDOUT_FILENO) && !text_equal(g_getenv("TERM"), "dumb");
}

/* Whether the size has changed. */
static bool measure(Terminal *terminal)
{
	struct winsize size = { 0 };
	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || !size.ws_row || !size.ws_col)
		size = (struct winsize){ .ws_row = DEFAULT_ROWS, .ws_col = DEFAULT_COLUMNS };
	bool changed = terminal->rows != size.ws_row || terminal->columns != size.ws_col;
	terminal->rows = size.ws_row;
	terminal->columns = size.ws_col;
	return changed;
}

void terminal_take(Terminal *terminal)
{
	struct sigaction action = { .sa_handler = note_signal, .sa_flags = SA_RESTART };
	signals_catch();
	sigaction(SIGWINCH, &action, NULL);
	sigaction(SIGTSTP, &action, NULL);
	measure(terminal);
	terminal->reads_keys = tcgetattr(STDIN_FILENO, &terminal->saved) == 0;
	struct termios keys = terminal->saved;
	keys.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
	keys.c_cc[VMIN] = 1;
	keys.c_cc[VTIME] = 0;
	keys.c_cc[VQUIT] = _POSIX_VDISABLE;
	if (terminal->reads_keys)
		tcsetattr(STDIN_FILENO, TCSANOW, &keys);
}

void terminal_leave(const Terminal *terminal)
{
	if (terminal->reads_keys)
		tcsetattr(STDIN_FILENO, TCSANOW, &terminal->saved);
}

void terminal_suspend(void)
{
	suspend_asked = false;
	signal(SIGTSTP, SIG_DFL);
	raise(SIGTSTP);
}

static TerminalEvent read_key(void)
{
	char key = 0;
	ssize_t count = read(STDIN_FILENO, &key, 1);
	if (count < 0 && (errno == EINTR || errno == EAGAIN))
		return TERMINAL_IDLE;
	if (count <= 0 || key == 'q' || key == 'Q' || key == CONTROL_D)
		return TERMINAL_QUIT;
	return key == CONTROL_L ? TERMINAL_REDRAW : TERMINAL_IDLE;
}

TerminalEvent terminal_wait(Terminal *terminal, int timeout_ms)
{
	struct pollfd watched[] = { { STDOUT_FILENO }, { terminal->reads_keys ? STDIN_FILENO : -1, POLLIN } };
	poll(watched, G_N_ELEMENTS(watched), timeout_ms);
	if (signals_caught() || (watched[0].revents & (POLLHUP | POLLERR)))
		return TERMINAL_QUIT;
	if (suspend_asked)
		return TERMINAL_SUSPEND;
	if (measure(terminal))
		return TERMINAL_REDRAW;
	return watched[1].revents ? read_key() : TERMINAL_IDLE;
}

GString *terminal_frame(const Terminal *terminal, const char *lines)
{
	GString *frame = g_string_new(NULL);
	for (int row = 1; row <= terminal->rows; row++) {
		int length = (int)strcspn(lines, "\n");
		g_string_append_printf(frame, "\x1b[%d;1H\x1b[2K%.*s", row, length, lines);
		lines += length + (lines[length] != '\0');
	}
	return frame;
}
