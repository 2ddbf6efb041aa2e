// SPDX-License-Identifier: BSD-2-Clause OR GPL-2.0
/* The terminal's modes, keys and size, through ncurses, and the ways in which they fall short. */
#include "views/top/terminal.h"

#include <curses.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "terminfo.h"
#include "util/signals.h"
#include "util/text.h"
#include "views/top/painter.h"
#include "views/top/view.h"

#define ESCAPE_DELAY_MS 100
#define LARGEST_SIDE 1000

/* Signal handlers need it, and ncurses keeps one screen anyway. */
static struct {
	SCREEN *screen;
	FILE *keyboard;
	int poll_fd;
	int resize_fd;
	bool has_keys;
	bool ascii;
	struct termios modes;
	char farewell[96];
} terminal;

/* Terminals send either form of a key, whatever TERM says: adb and serial lines above all. */
static const struct {
	int code;
	int press;
	const char *sequences[4];
} keys[] = {
	{ KEY_UP, PRESS_UP, { "\033[A", "\033OA" } },
	{ KEY_DOWN, PRESS_DOWN, { "\033[B", "\033OB" } },
	{ KEY_RIGHT, PRESS_RIGHT, { "\033[C", "\033OC" } },
	{ KEY_LEFT, PRESS_LEFT, { "\033[D", "\033OD" } },
	{ KEY_PPAGE, PRESS_PAGE_UP, { "\033[5~" } },
	{ KEY_NPAGE, PRESS_PAGE_DOWN, { "\033[6~" } },
	{ KEY_HOME, PRESS_HOME, { "\033[H", "\033OH", "\033[1~" } },
	{ KEY_END, PRESS_END, { "\033[F", "\033OF", "\033[4~" } },
	{ KEY_BTAB, PRESS_BACK_TAB, { "\033[Z" } },
	{ KEY_F(1), PRESS_HELP, { "\033OP", "\033[11~" } },
	{ KEY_F(3), '/' },
	{ KEY_F(4), '/' },
	{ KEY_F(10), PRESS_QUIT, { "\033[21~" } },
	{ KEY_BACKSPACE, '\b' },
	{ KEY_ENTER, '\n' },
};

static const int fatal_signals[] = { SIGQUIT, SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL };

static bool term_is(const char *name)
{
	const char *term = getenv("TERM");

	return term && !strcmp(term, name);
}

bool terminal_is_usable(void)
{
	return isatty(STDOUT_FILENO) && !term_is("dumb");
}

static void on_resize(int number)
{
	int saved = errno;

	eventfd_write(terminal.resize_fd, 1);
	errno = saved;
}

/* The handler has been reset, so the signal then takes its course. */
static void on_fatal(int number)
{
	(void)!write(STDOUT_FILENO, terminal.farewell, strlen(terminal.farewell));
	tcsetattr(STDOUT_FILENO, TCSANOW, &terminal.modes);
	raise(number);
}

static const char *capability(const char *name)
{
	const char *value = tigetstr(name);

	return value && (intptr_t)value != -1 && !strstr(value, "$<") ? value : "";
}

/* ncurses itself leaves the screen on Ctrl-Z, and takes it again. The size may have changed. */
static void catch_signals(void)
{
	struct sigaction resize = { .sa_handler = on_resize, .sa_flags = SA_RESTART };
	struct sigaction fatal = { .sa_handler = on_fatal, .sa_flags = SA_RESETHAND };

	snprintf(terminal.farewell, sizeof(terminal.farewell), "%s%s%s%s", capability("sgr0"),
		 capability("cnorm"), capability("rmkx"), capability("rmcup"));
	sigaction(SIGWINCH, &resize, NULL);
	sigaction(SIGCONT, &resize, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++)
		sigaction(fatal_signals[i], &fatal, NULL);
}

/* With no description of TERM on disk, ours serves: every terminal in use understands that much. */
static SCREEN *open_screen(void)
{
	const char *term = getenv("TERM");

	if (term && *term && painter_can_use(term))
		return newterm(term, stdout, terminal.keyboard);
	setenv("TERMINFO", TERMINFO_FALLBACK, 1);
	return newterm("gpu-top", stdout, terminal.keyboard);
}

static int watch_descriptor(int fd)
{
	return epoll_ctl(terminal.poll_fd, EPOLL_CTL_ADD, fd,
			 &(struct epoll_event){ .events = EPOLLIN });
}

/* Standard input may be the trace. */
static int open_descriptors(void)
{
	terminal.keyboard = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
	terminal.has_keys = terminal.keyboard;
	if (!terminal.keyboard)
		terminal.keyboard = fopen("/dev/null", "re");
	terminal.poll_fd = epoll_create1(EPOLL_CLOEXEC);
	terminal.resize_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (!terminal.keyboard || terminal.poll_fd < 0 || watch_descriptor(terminal.resize_fd) ||
	    watch_descriptor(signals_fd()) ||
	    (terminal.has_keys && watch_descriptor(fileno(terminal.keyboard))))
		return log_error(-EIO, "cannot wait for keys: %s", strerror(errno));
	return 0;
}

/* To ncurses the screen is always blank. */
static void clear_screen(void)
{
	clearok(curscr, TRUE);
	refresh();
	painter_forget();
}

int terminal_open(void)
{
	int error = open_descriptors();

	tcgetattr(STDOUT_FILENO, &terminal.modes);
	/* The Linux console's font lacks the thin blocks. */
	terminal.ascii = !text_locale_is_utf8() || term_is("linux");
	if (!error && !(terminal.screen = open_screen()))
		error = log_error(-EINVAL, "cannot drive this terminal; try gpu-top | cat");
	if (error) {
		terminal_close();
		return error;
	}
	catch_signals();
	cbreak();
	noecho();
	curs_set(0);
	leaveok(stdscr, TRUE);
	nodelay(stdscr, TRUE);
	keypad(stdscr, TRUE);
	typeahead(-1);
	set_escdelay(ESCAPE_DELAY_MS);
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		for (const char *const *sequence = keys[i].sequences; *sequence; sequence++)
			define_key(*sequence, keys[i].code);
	painter_open();
	clear_screen();
	return 0;
}

void terminal_close(void)
{
	if (terminal.screen) {
		endwin();
		delscreen(terminal.screen);
		signal(SIGWINCH, SIG_DFL);
		signal(SIGCONT, SIG_DFL);
		signal(SIGTSTP, SIG_DFL);
		for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++)
			signal(fatal_signals[i], SIG_DFL);
	}
	if (terminal.keyboard && terminal.keyboard != stdin)
		fclose(terminal.keyboard);
	close(terminal.poll_fd);
	close(terminal.resize_fd);
	painter_forget();
	memset(&terminal, 0, sizeof(terminal));
}

int terminal_fd(void)
{
	return terminal.poll_fd;
}

/* A serial line, and some versions of adb, say 0x0: the size that ncurses chose then stays. */
static void follow_size(void)
{
	struct winsize size;
	eventfd_t count;

	if (eventfd_read(terminal.resize_fd, &count))
		return;
	if (!ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) && size.ws_row && size.ws_col)
		resize_term(clamp(size.ws_row, 1, LARGEST_SIDE),
			    clamp(size.ws_col, 1, LARGEST_SIDE));
	clear_screen();
}

int terminal_key(void)
{
	struct pollfd keyboard = { fileno(terminal.keyboard), POLLIN };
	int code;

	follow_size();
	while (terminal.has_keys && (code = getch()) != ERR) {
		if (code == '\f')
			clear_screen();
		if (code < KEY_MIN)
			return code;
		for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
			if (keys[i].code == code)
				return keys[i].press;
	}
	/* Under nohup there is no SIGHUP to tell of it. */
	if (terminal.has_keys && poll(&keyboard, 1, 0) > 0 &&
	    (keyboard.revents & (POLLHUP | POLLERR)))
		return PRESS_QUIT;
	return TERMINAL_NO_KEY;
}

int terminal_prepare(struct grid *grid)
{
	return grid_reset(grid, clamp(COLS, 1, LARGEST_SIDE), clamp(LINES, 1, LARGEST_SIDE),
			  terminal.ascii);
}

void terminal_paint(const struct grid *grid)
{
	sigset_t suspend, before;

	/* Ctrl-Z must not come between the parts of one screen. */
	sigemptyset(&suspend);
	sigaddset(&suspend, SIGTSTP);
	sigprocmask(SIG_BLOCK, &suspend, &before);
	painter_paint(grid);
	sigprocmask(SIG_SETMASK, &before, NULL);
}
