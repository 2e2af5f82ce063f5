// Some of IRIS's policies include this, and use nothing of the scheduler.
#include <iris/rt/Policy.h>
