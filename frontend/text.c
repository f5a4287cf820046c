#include "frontend/text.h"

#include "sim/base/alloc.h"

#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

Grouped grouped(u64 number) {
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, number);
    Grouped result = {0};
    for (int i = 0, at = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            result.text[at++] = ',';
        result.text[at++] = digits[i];
    }
    return result;
}

const char *plural(u64 count) {
    return count == 1 ? "" : "s";
}

char *text_as_utf8(const char *text) {
    static const char replacement[] = "\xef\xbf\xbd";
    size_t left = strlen(text), room = left * strlen(replacement);
    char *valid = NEW_ARRAY(char, room + 1), *in = (char *)text, *out = valid;
    iconv_t converter = iconv_open("UTF-8", "UTF-8");
    while (iconv(converter, &in, &left, &out, &room) == (size_t)-1 && (errno == EILSEQ || errno == EINVAL)) {
        out = stpcpy(out, replacement);
        room -= strlen(replacement);
        in++, left--;
    }
    iconv_close(converter);
    return valid;
}
