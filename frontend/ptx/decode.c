#include "frontend/ptx/decode.h"

#include "frontend/ptx/lowering/context.h"

void program_free(Program *program) {
    if (program)
        arena_free(&program->arena);
    free(program);
}

static GsStatus lower_functions(Decoder *decoder, GsError *err) {
    Program *program = decoder->program;
    VEC(Function) functions = {0};
    GsStatus status = GS_OK;
    while (functions.count < decoder->functions.count && status == GS_OK) {
        Function function;
        status = lower_function(decoder, decoder->functions.items[functions.count], &function, err);
        VEC_PUSH(&functions, function);
    }
    for (u32 i = 1; i < functions.count; i++)
        if (decoder->functions.items[i]->address_taken)
            functions.items[i].address = function_address(decoder->functions.items[i]);
    program->functions = arena_copy(&program->arena, functions.items, functions.count, sizeof(Function));
    program->function_count = functions.count;
    VEC_FREE(&functions);
    return status;
}

static void finish_shared_layout(Decoder *decoder) {
    Program *program = decoder->program;
    u32 start = (u32)round_up(decoder->shared_end, MAX(decoder->dynamic_alignment, 1));
    decoder->outdated |= decoder->dynamic_alignment && program->dynamic_shared_start != start;
    program->dynamic_shared_start = start;
    program->static_shared_bytes = start - RESERVED_SHARED_BYTES;
    program->shared_variable_count = decoder->shared_variables.count;
    program->shared_variables =
        arena_copy(&program->arena, decoder->shared_variables.items, decoder->shared_variables.count, sizeof(Variable));
}

/* `dynamic_start` is where an earlier attempt found dynamic shared memory to begin, or 0. */
static GsStatus attempt(Decoder *decoder, Symbol *kernel, u32 dynamic_start, GsError *err) {
    Program *program = decoder->program = NEW(Program);
    program->symbol = arena_text(&program->arena, kernel->name.start, kernel->name.length);
    program->max_threads = kernel->signature->max_threads;
    program->required_block = kernel->signature->required_block;
    program->shared_start = decoder->shared_end = RESERVED_SHARED_BYTES;
    program->dynamic_shared_start = dynamic_start;
    decoder->lines.arena = &program->arena;
    function_index(decoder, kernel);
    GsStatus status = lower_functions(decoder, err);
    finish_shared_layout(decoder);
    source_lines_finish(&decoder->lines, program);
    VEC_FREE(&decoder->functions);
    VEC_FREE(&decoder->shared_variables);
    map_free(&decoder->placements);
    map_free(&decoder->plans);
    return status;
}

GsStatus decode_kernel(ModuleIndex *index, ModuleVariables *variables, Symbol *kernel, Program **out, bool *uses_heap,
                       GsError *err) {
    for (u32 dynamic_start = 0;;) { /* twice at most: the first attempt learns all that the second needs */
        Decoder decoder = {.index = index, .variables = variables};
        GsStatus status = attempt(&decoder, kernel, dynamic_start, err);
        if (status == GS_OK && !decoder.outdated) {
            *out = decoder.program;
            *uses_heap = decoder.uses_heap;
            return GS_OK;
        }
        dynamic_start = decoder.program->dynamic_shared_start;
        program_free(decoder.program);
        GS_TRY(status);
    }
}
