#include "tools/record/images.h"

#include "frontend/binary/device_code.h"
#include "frontend/binary/fatbin.h"
#include "frontend/file.h"
#include "tools/record/driver.h"

#include <cupti.h>
#include <string.h>

#define CALL(name) CUPTI_DRIVER_TRACE_CBID_##name

/* Its PTX is parsed at its first launch. */
typedef struct {
    const void *unread; /* nvcc's wrapper, which stays in place, so that even unpacking can wait */
    DeviceCode code;
    PtxModule *module;
    char *problem;
} Image;

static u32 capability(void) {
    CUdevice device;
    int major = 0, minor = 0;
    if (cuCtxGetDevice(&device) != CUDA_SUCCESS)
        device = 0;
    cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
    cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
    return (u32)(10 * major + minor);
}

static void read_image(Image *image, const void *bytes, size_t size) {
    GsError err;
    if (device_code_read(bytes, size, capability(), &image->code, &err) != GS_OK)
        image->problem = must_strdup(err.message);
}

static Image *image_of(const Images *images, const void *handle) {
    return map_get_bytes(&images->handles, &handle, sizeof handle);
}

static void bind(Images *images, const void *handle, Image *image) {
    *map_slot_bytes(&images->handles, &handle, sizeof handle) = image;
}

static Image *image_in_memory(const void *bytes) {
    Image *image = NEW(Image);
    if (is_fatbin_wrapper(bytes))
        image->unread = bytes;
    else
        read_image(image, bytes, IMAGE_IN_MEMORY);
    return image;
}

static Image *image_in_file(const char *path) {
    Image *image = NEW(Image);
    FileBytes file;
    GsError err;
    if (file_read(path, MAX_DEVICE_CODE_BYTES, &file, &err) == GS_OK)
        read_image(image, file.data, file.size);
    else
        image->problem = must_strdup(err.message);
    free(file.data);
    return image;
}

static Image *image_of_kernel(const Images *images, CUkernel kernel) {
    CUlibrary library;
    return cuKernelGetLibrary(&library, kernel) == CUDA_SUCCESS ? image_of(images, library) : NULL;
}

/* The calls of one case have the same leading parameters. */
void images_follow(Images *images, CUpti_CallbackId id, const void *parameters) {
    const cuModuleLoadData_params *data = parameters;
    const cuModuleLoad_params *file = parameters;
    const cuLibraryGetModule_params *module = parameters;
    const cuKernelGetFunction_params *function = parameters;
    const cuModuleGetFunction_params *named = parameters;
    switch (id) {
    case CALL(cuLibraryLoadData):
    case CALL(cuModuleLoadData):
    case CALL(cuModuleLoadDataEx):
    case CALL(cuModuleLoadFatBinary): bind(images, *data->module, image_in_memory(data->image)); break;
    case CALL(cuLibraryLoadFromFile):
    case CALL(cuModuleLoad): bind(images, *file->module, image_in_file(file->fname)); break;
    case CALL(cuLibraryGetModule): bind(images, *module->pMod, image_of(images, module->library)); break;
    case CALL(cuKernelGetFunction): bind(images, *function->pFunc, image_of_kernel(images, function->kernel)); break;
    case CALL(cuModuleGetFunction): bind(images, *named->hfunc, image_of(images, named->hmod)); break;
    default: break;
    }
}

CUfunction function_of(CUfunction handle) {
    CUfunction function;
    return cuKernelGetFunction(&function, (CUkernel)handle) == CUDA_SUCCESS ? function : handle;
}

/* Takes "ROOT/" off the names in .file lines, in place, so that a trace does not tell where it was made. */
static void shorten_file_names(PtxSource *source, const char *root) {
    char *prefix = must_format("\"%s/", root), *text = (char *)source->text, *to = text;
    const char *end = text + source->length;
    size_t prefix_length = strlen(prefix);
    for (const char *line = text, *next; line < end; line = next) {
        next = memchr(line, '\n', (size_t)(end - line));
        next = next ? next + 1 : end;
        bool names_file = strncmp(line + strspn(line, " \t"), ".file", strlen(".file")) == 0;
        const char *quote = names_file ? memmem(line, (size_t)(next - line), prefix, prefix_length) : NULL;
        if (quote) {
            to = (char *)memmove(to, line, (size_t)(quote + 1 - line)) + (quote + 1 - line);
            line = quote + prefix_length;
        }
        to = (char *)memmove(to, line, (size_t)(next - line)) + (next - line);
    }
    source->length = (size_t)(to - text);
    free(prefix);
}

static void open_image(Image *image, const char *root) {
    if (image->unread)
        read_image(image, image->unread, IMAGE_IN_MEMORY);
    FOR_EACH(unit, &image->code.units)
        shorten_file_names(unit, root);
    GsError err;
    if (!image->problem &&
        ptx_module_open(image->code.units.items, image->code.units.count, &image->module, &err) != GS_OK)
        image->problem = must_format("its PTX cannot be read: %s", err.message);
    device_code_free(&image->code);
}

GsStatus images_find(Images *images, CUfunction handle, PtxModule **out, GsError *err) {
    CUfunction function = function_of(handle);
    Image *image = function != handle ? image_of_kernel(images, (CUkernel)handle) : image_of(images, function);
    CUmodule module;
    if (!image && cuFuncGetModule(&module, function) == CUDA_SUCCESS)
        image = image_of(images, module);
    if (!image)
        return gs_fail(err, GS_UNSUPPORTED, "its code was loaded in a way that the recorder does not see");
    if (!image->module && !image->problem)
        open_image(image, images->root);
    *out = image->module;
    return image->module ? GS_OK : gs_fail(err, GS_UNSUPPORTED, "%s", image->problem);
}
