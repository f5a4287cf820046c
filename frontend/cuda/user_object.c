#include "frontend/cuda/user_object.h"

#include "frontend/cuda/scheduler.h"

typedef struct {
    HostCall destructor;
    u64 references;
} UserObject;

Handle user_object_create(void *data, void (*destroy)(void *), u32 references) {
    UserObject *object = NEW(UserObject);
    *object = (UserObject){{.function = destroy, .data = data}, references};
    return handle_create(HANDLE_USER_OBJECT, object);
}

CudaError user_object_retain(Handle handle, u32 count) {
    UserObject *object = handle_object(HANDLE_USER_OBJECT, handle);
    if (!object)
        return cudaErrorInvalidValue;
    object->references += count;
    return cudaSuccess;
}

CudaError user_object_release(Handle handle, u32 count) {
    UserObject *object = handle_object(HANDLE_USER_OBJECT, handle);
    if (!object || count > object->references)
        return cudaErrorInvalidValue;
    object->references -= count;
    if (object->references)
        return cudaSuccess;
    Clock clock = {0};
    for (u32 i = 0; i < driver.device_count; i++)
        clock_join(&clock, &context_at(i)->all_work);
    scheduler_submit(&(Work){.kind = WORK_HOST_CALL, .context = context_current(), .host = object->destructor}, 0,
                     &clock);
    VEC_FREE(&clock);
    handle_destroy(handle);
    free(object);
    return cudaSuccess;
}
