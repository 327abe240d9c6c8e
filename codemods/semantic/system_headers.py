"""The headers that the C library, POSIX and the operating system provide."""

_HEADER_STEMS = """
    aio alloca ar assert byteswap complex conio cpio cpuid crypt ctype direct dirent dlfcn elf endian err errno error
    execinfo fcntl features fenv float fmtmsg fnmatch fts ftw getopt glob grp iconv ifaddrs immintrin intrin inttypes io
    iso646 langinfo libgen libintl limits link locale malloc math memory mntent monetary mqueue netdb nl_types omp paths
    poll printf process pthread pty pwd regex resolv sched search semaphore setjmp shadow signal spawn stdalign stdarg
    stdatomic stdbool stddef stdint stdio stdlib stdnoreturn string strings syscall sysexits syslog tar termios tgmath
    threads time uchar ucontext ulimit unistd utime utmp utmpx values wait wchar wctype windows winsock2 wordexp
    arpa/inet net/if netinet/in netinet/tcp sys/epoll sys/file sys/ioctl sys/mman sys/param sys/queue sys/resource
    sys/select sys/socket sys/stat sys/syscall sys/time sys/types sys/uio sys/un sys/utsname sys/wait
"""
SYSTEM_HEADERS = frozenset(f"{stem}.h" for stem in _HEADER_STEMS.split())
