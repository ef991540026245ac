// A CUDA driver for Dr.Jit 1.6 that runs no kernel. It counts what it is asked to do, and writes each module to a file.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

long launches, uploaded, downloaded, stream_flags = -1;
static char gpu[1 << 28];
static size_t used;

static int on_gpu(char *place) { return place >= gpu && place < gpu + sizeof gpu; }

int cuDeviceGetCount(int *count) { *count = 2; return 0; }
int cuDriverGetVersion(int *version) { *version = 12040; return 0; }
int cuDeviceGetName(char *name) { strcpy(name, "mock"); return 0; }
int cuDeviceGetAttribute(int *value, int attribute) {
    *value = attribute == 75 ? 9 : attribute == 76 || attribute == 115 ? 0 : 64;  // capability 9.0, no memory pools
    return 0;
}
int cuDevicePrimaryCtxRetain(void **context) { *context = &launches; return 0; }
int cuStreamCreate(void **stream, unsigned flags) { *stream = &launches; stream_flags = flags; return 0; }
int cuModuleGetFunction(void **function) { *function = &launches; return 0; }
int cuOccupancyMaxPotentialBlockSize(int *grid, int *block) { *grid = *block = 128; return 0; }
int cuMemAlloc_v2(void **memory, size_t size) { *memory = gpu + used; used += size; return used > sizeof gpu; }
int cuMemAllocHost_v2(void **memory, size_t size) { *memory = malloc(size); return 0; }
int cuMemcpy(void *to, void *from, size_t size) {
    if (on_gpu(to) != on_gpu(from)) *(on_gpu(to) ? &uploaded : &downloaded) += size;
    memcpy(to, from, size);
    return 0;
}
int cuMemcpyAsync(void *to, void *from, size_t size) { return cuMemcpy(to, from, size); }
int cuLaunchKernel(void) { launches++; return 0; }

// The driver calls these later, from a thread of its own. Here they are dropped, and so memory is never reused.
int cuLaunchHostFunc(void) { return 0; }

int cuModuleLoadData(void **module) { *module = &launches; return 0; }
int cuLinkAddData_v2(void *linker, int kind, const char *ptx) {
    static int count;
    char name[32];
    snprintf(name, sizeof name, "%d.ptx", count++);
    FILE *file = fopen(name, "w");
    fputs(ptx, file);
    return fclose(file);
}

#define NOP(name) int name(void) { return 0; }
NOP(cuArray3DCreate_v2) NOP(cuArray3DGetDescriptor_v2) NOP(cuArrayCreate_v2) NOP(cuArrayDestroy)
NOP(cuCtxEnablePeerAccess) NOP(cuCtxPopCurrent_v2) NOP(cuCtxPushCurrent_v2) NOP(cuCtxSynchronize)
NOP(cuDeviceCanAccessPeer) NOP(cuDeviceGet) NOP(cuDevicePrimaryCtxRelease_v2) NOP(cuDeviceTotalMem_v2)
NOP(cuEventCreate) NOP(cuEventDestroy_v2) NOP(cuEventElapsedTime) NOP(cuEventQuery) NOP(cuEventRecord)
NOP(cuEventSynchronize) NOP(cuFuncSetAttribute) NOP(cuGetErrorName) NOP(cuGetErrorString)
NOP(cuGraphicsGLRegisterBuffer) NOP(cuGraphicsGLRegisterImage) NOP(cuGraphicsMapResources)
NOP(cuGraphicsResourceGetMappedPointer) NOP(cuGraphicsSubResourceGetMappedArray) NOP(cuGraphicsUnmapResources)
NOP(cuGraphicsUnregisterResource) NOP(cuInit) NOP(cuMemAdvise) NOP(cuMemFreeHost) NOP(cuMemFree_v2)
NOP(cuMemcpy2DAsync_v2) NOP(cuMemcpy3DAsync_v2) NOP(cuMemsetD16Async) NOP(cuMemsetD32Async) NOP(cuMemsetD8Async)
NOP(cuModuleUnload) NOP(cuPointerGetAttribute) NOP(cuProfilerStart) NOP(cuProfilerStop)
NOP(cuStreamDestroy_v2) NOP(cuStreamSynchronize) NOP(cuStreamWaitEvent) NOP(cuStreamWaitEvent_ptsz)
NOP(cuSurfObjectCreate) NOP(cuSurfObjectDestroy) NOP(cuTexObjectCreate) NOP(cuTexObjectDestroy)
NOP(cuTexObjectGetResourceDesc) NOP(cuLinkCreate_v2) NOP(cuLinkComplete) NOP(cuLinkDestroy) NOP(cuModuleGetGlobal_v2)
NOP(cuMipmappedArrayCreate) NOP(cuMipmappedArrayGetLevel) NOP(cuMipmappedArrayDestroy)
