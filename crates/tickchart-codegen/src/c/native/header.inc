#ifndef TICKCHART_@GUARD@_H
#define TICKCHART_@GUARD@_H

#ifdef __cplusplus
extern "C" {
#endif

struct tickchart_native_kernel;

/* The chart's tick as machine code, for tickchart_attach_native_kernel. */
const struct tickchart_native_kernel *@FUNCTION@(void);

#ifdef __cplusplus
}
#endif

#endif
