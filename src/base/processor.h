#pragma once

/* The model, such as "AMD EPYC 7763 64-Core Processor"; NULL if the kernel does not say. */
char *processor_model(void);
