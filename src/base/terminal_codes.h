/* Text that a tool wrote for a terminal. */
#pragma once

/* Removes the escape sequences for colours, cursor moves, titles and links, in place. `text` may be NULL. */
void strip_terminal_codes(char *text);
