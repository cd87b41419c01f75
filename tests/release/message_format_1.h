/* A message of format 1 as gk_message_export() of guardkit 0.1.0 gave it, and what its descriptors
 * held. It is a record of that release: never edit it. */
#ifndef GK_TESTS_RELEASE_MESSAGE_FORMAT_1_H
#define GK_TESTS_RELEASE_MESSAGE_FORMAT_1_H

#include <stdint.h>

/* clang-format off */
static const uint64_t stored_message[] = {
    0x74696b6472617567, 1, 1712, 2, 5, 24, 0, 0, 64, 2, 96, 0, 0, 0, 0, 4, 12, 1, 2, 2, 3, 1, 2, 2,
    40, 2, 0, 0, 0, 4, 5, 24, 1, 0, 16, 2, 40, 1, 0, 0, 1, 0, 3, 0, 2, 96, 0, 0, 0, 2, 6, 1, 0, 2,
    0, 4, 4, 1, 4, 8, 10, 2, 80, 0, 0, 0, 3, 15, 0, 0, 1, 5, 1, 5, 24, 0, 4096, 16, 2, 168, 4, 0,
    1, 4, 4, 0, 0, 2, 1, 2, 2, 1, 1, 4, 0, 0, 1, 2, 1, 1, 4, 5, 24, 0, 8192, 24, 5, 24, 0, 12288,
    16, 2, 216, 5, 0, 0, 5, 4, 0, 0, 1, 3, 1, 6, 4, 0, 0, 1, 2, 1, 1, 4, 0, 0, 1, 2, 1, 2, 2, 3, 5,
    24, 0, 16384, 16, 5, 24, 0, 20480, 16, 5, 24, 0, 24576, 16, 2, 280, 3, 0, 0, 0, 4, 0, 0, 1, 8,
    1, 7, 4, 0, 0, 2, 2, 1, 1, 1, 8, 4, 0, 0, 2, 2, 1, 1, 1, 9, 4, 0, 0, 1, 2, 1, 2, 120, 9, 0, 0,
    0, 4, 0, 0, 1, 8, 1, 1, 3, 0, 3, 8, 1, 19, 0x2064616f6c796170, 0x796220393120666f, 7562612,
};

static const struct { long bytes; unsigned mode; } stored_files[] = {{268435456, 01600}, {16, 0600}};

/* Their words that are not zero. */
static const struct { int file; long offset; int64_t value; } stored_words[] = {
    {0, 0, 10}, {0, 8, 11}, {0, 16, 12}, {0, 24, 13}, {0, 32, 14}, {0, 40, 15}, {0, 48, 16},
    {0, 56, 17}, {0, 4096, 1}, {0, 4104, 3}, {0, 8200, 1}, {0, 8208, 2}, {0, 12288, 2},
    {0, 16384, 3}, {0, 16392, 5}, {0, 20480, 1}, {0, 20488, 1}, {0, 24584, 3}, {1, 0, 20},
    {1, 8, 21},
};
/* clang-format on */

#endif
