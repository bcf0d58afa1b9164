/* Shows progress on a terminal, once a run has taken a second. */
#pragma once

void ticker_start(void);
/* Clears the line. */
void ticker_stop(void);
