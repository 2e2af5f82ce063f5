/* IRIS programs include this, and use nothing from it. */
#include <iris/iris.h>
