// The logging that IRIS's policies use. Only errors are printed.
#ifndef IRIS_RT_DEBUG_H
#define IRIS_RT_DEBUG_H

#include <stdio.h>

#define _error(...) (fprintf(stderr, __VA_ARGS__), fputc('\n', stderr))
#define _info(...) ((void)sizeof(printf(__VA_ARGS__)))
#define _trace _info
#define _debug _info

#endif
