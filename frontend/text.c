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

char *text_for_terminal(const char *text, size_t length, size_t width) {
    static const char ellipsis[] = "...";
    char *shown = NEW_ARRAY(char, length + sizeof ellipsis);
    for (size_t at = 0, characters = 0, cut = 0; at < length; at++) {
        bool starts_character = (text[at] & 0xc0) != 0x80;
        if (starts_character && characters + strlen(ellipsis) <= width)
            cut = at;
        if (starts_character && ++characters > width) {
            memcpy(shown + cut, ellipsis, sizeof ellipsis);
            break;
        }
        shown[at] = text[at];
        if ((u8)text[at] < ' ' || text[at] == '\x7f')
            shown[at] = ' ';
    }
    return shown;
}
