/* Criterion runs each test in a new process of its own program. The kernel cannot start a program
 * of another architecture, so in a cross build this execve() has the emulator do it. */
#include <sys/syscall.h>
#include <unistd.h>

/* The emulator's absolute path and its options, as C strings. */
#ifndef EMULATOR
#define EMULATOR "/usr/bin/qemu-aarch64"
#endif

enum { MOST_ARGUMENTS = 64 };

__attribute__((visibility("default"))) int execve(const char *path, char *const argv[],
                                                  char *const envp[]) {
    const char *command[MOST_ARGUMENTS] = {EMULATOR, "-0", argv[0], path};
    size_t count = 0;
    while (command[count]) {
        count++;
    }
    while (*++argv && count < MOST_ARGUMENTS - 1) {
        command[count++] = *argv;
    }
    return (int)syscall(SYS_execve, command[0], command, envp);
}
