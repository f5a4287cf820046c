#include "frontend/ptx/text.h"

int text_among(Text text, const char *words) {
    for (int place = 0;; place++) {
        u32 same = 0;
        while (same < text.length && words[same] == text.start[same])
            same++;
        if (same == text.length && (words[same] == ' ' || !words[same]))
            return place;
        for (words += same; *words != ' '; words++)
            if (!*words)
                return -1;
        words++;
    }
}
