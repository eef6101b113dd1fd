/* No decoding is needed: other code does not hold these bytes with an address among the counters. */
#include "runners/native/gcov/increments.h"

#include <string.h>

enum { INSTRUCTION_SIZE = 9 };

GArray *increments_find(Elf *file, uint64_t start, uint64_t end) {
    GArray *found = g_array_new(FALSE, FALSE, sizeof(Increment));
    GElf_Ehdr about;
    GElf_Shdr text, counters;
    const Elf_Data *code = elf_rawdata(elf_file_section(file, ".text", &text), NULL);
    if (!code || !gelf_getehdr(file, &about) || about.e_machine != EM_X86_64 ||
        !elf_file_section(file, COUNTER_SECTION, &counters)) {
        return found;
    }
    end = MIN(end, text.sh_addr + code->d_size);
    for (uint64_t address = MAX(start, text.sh_addr); address + INSTRUCTION_SIZE <= end; address++) {
        const uint8_t *at = (const uint8_t *)code->d_buf + (address - text.sh_addr);
        if ((at[0] == LOCK_PREFIX || at[0] == IDLE_PREFIX) && memcmp(at + 1, "\x48\x83\x05", 3) == 0 &&
            at[8] == 1) {
            int32_t distance;
            memcpy(&distance, at + 4, sizeof distance);
            Increment increment = {address, address - text.sh_addr + text.sh_offset,
                                   address + INSTRUCTION_SIZE + (uint64_t)distance - counters.sh_addr, at[0]};
            if (increment.counter < counters.sh_size) {
                g_array_append_val(found, increment);
            }
        }
    }
    return found;
}
