#include "frontend/cuda/work.h"

#include <string.h>

static Works works_copy(const Works *works) {
    Works copy = {0};
    FOR_EACH(work, works)
        VEC_PUSH(&copy, work_copy(work));
    return copy;
}

Work work_copy(const Work *work) {
    Work copy = *work;
    if (work->kind == WORK_KERNEL) {
        u32 bytes = work->kernel.param_bytes;
        copy.kernel.params = memcpy(NEW_ARRAY(u8, bytes + 1), work->kernel.params, bytes);
    } else if (work->kind == WORK_CHOICE) {
        copy.choice = (Choice){.kind = work->choice.kind, .condition_address = work->choice.condition_address};
        FOR_EACH(body, &work->choice.bodies)
            VEC_PUSH(&copy.choice.bodies, works_copy(body));
    }
    return copy;
}

void work_free(Work *work) {
    if (work->kind == WORK_KERNEL) {
        free(work->kernel.params);
    } else if (work->kind == WORK_TRANSFER) {
        free(work->transfer.staged);
    } else if (work->kind == WORK_CHOICE) {
        FOR_EACH(body, &work->choice.bodies)
            works_free(body);
        VEC_FREE(&work->choice.bodies);
    }
    work->kind = WORK_NOTHING;
}

void works_free(Works *works) {
    FOR_EACH(work, works)
        work_free(work);
    VEC_FREE(works);
}
