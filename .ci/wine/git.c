/* Stands in for Git for Windows under wine: it runs this machine's git, and translates paths on drive Z.
   A Unix program cannot use wine's pipes, so the streams go through files. */
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

typedef LONG(WINAPI *Spawn)(char *const argv[], int wait);

static char *unix_form(const char *text) {
    char *copy = strdup(text);
    char *drive = strstr(copy, "Z:");
    if (drive) {
        memmove(drive, drive + 2, strlen(drive + 2) + 1);
        for (char *c = drive; *c; c++)
            if (*c == '\\') *c = '/';
    }
    return copy;
}

static FILE *stream_file(const char *base, const char *suffix, const char *mode) {
    char path[MAX_PATH];
    snprintf(path, sizeof path, "%s.%s", base, suffix);
    return fopen(path, mode);
}

static void copy(FILE *from, FILE *to, int adds_drive) {
    int previous = '\n';
    for (int c; (c = getc(from)) != EOF; previous = c) {
        if (adds_drive && previous == '\n' && c == '/') fputs("Z:", to);
        putc(c, to);
    }
    fflush(to);
}

int main(int argc, char **argv, char **envp) {
    for (int descriptor = 0; descriptor < 3; descriptor++) _setmode(descriptor, _O_BINARY);
    char base[MAX_PATH];
    snprintf(base, sizeof base, "%s\\git-%lu-%lu", getenv("GIT_STREAMS"), GetCurrentProcessId(), GetTickCount());
    copy(stdin, stream_file(base, "in", "wb"), 0);

    static char *words[4096] = {"/bin/sh", "-c", "env \"$@\" <\"$0.in\" >\"$0.out\" 2>\"$0.err\""};
    int count = 3;
    words[count++] = unix_form(base);
    for (char **variable = envp; *variable && count < 1000; variable++)
        if (strncmp(*variable, "GIT_", 4) == 0) words[count++] = unix_form(*variable);
    words[count++] = "git";
    int prints_paths = 0;
    for (int index = 1; index < argc && count < 4095; index++) {
        prints_paths |= strcmp(argv[index], "rev-parse") == 0;
        words[count++] = unix_form(argv[index]);
    }
    Spawn spawn = (Spawn)GetProcAddress(GetModuleHandleA("ntdll"), "__wine_unix_spawnvp");
    int status = spawn(words, TRUE);

    copy(stream_file(base, "out", "rb"), stdout, prints_paths);
    copy(stream_file(base, "err", "rb"), stderr, 0);
    return status;
}
