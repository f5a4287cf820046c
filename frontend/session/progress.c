#include "frontend/session/progress.h"

#include "frontend/demangle.h"
#include "frontend/text.h"

#include <stdio.h>
#include <stdlib.h>

#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
#define WRAP_OFF "\033[?7l"
#define WRAP_ON "\033[?7h"
#define ERASE_TO_LINE_END "\033[K"

enum { NAME_WIDTH = 40 };

void progress_show(const char *kernel, f64 share, f64 seconds) {
    char *name = text_for_terminal(kernel, name_length_without_parameters(kernel), NAME_WIDTH);
    fprintf(stderr,
            SAVE_CURSOR WRAP_OFF "gpusim: %s, %d%% of blocks done, %.0f s" ERASE_TO_LINE_END WRAP_ON RESTORE_CURSOR,
            name, (int)(100 * share), seconds);
    free(name);
}

void progress_erase(void) {
    fputs(ERASE_TO_LINE_END, stderr);
}
