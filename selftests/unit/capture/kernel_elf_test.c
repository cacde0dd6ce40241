// SPDX-License-Identifier: MIT
/* The ELF file that holds a range of the kernel's code, as a reader sees it. */
#include "capture/images/kernel_elf.h"

#include "base/file.h"
#include "image/elf.h"
#include "image/symbols.h"

#include "kselftest_harness.h"

#define START 0xffff800008010000

TEST(it_has_the_code_and_its_functions_at_their_addresses)
{
	static const u8 code[] = "thirteen byte";
	struct kernel_symbol all[] = { { START, "global", true, true, NULL },
				       { START + 8, "local", true, false, NULL },
				       { START + 64, "outside", true, true, NULL } };
	const struct kernel_symbols symbols = { .all = { all, ARRAY_SIZE(all) } };
	const struct kernel_text text = { EM_AARCH64, START, START + 13, code };
	int fd __free(fd) = kernel_elf_make(&text, &symbols);
	struct image *image __free(image) = allocated(image_open(path_of_fd(fd), ERROR_IGNORED));
	const struct elf_layout *layout = image_layout(image, ERROR_IGNORED);

	ASSERT_NE(NULL, layout);
	EXPECT_EQ(EM_AARCH64, layout->machine);
	EXPECT_EQ(image->data + KERNEL_ELF_TEXT_OFFSET, elf_layout_bytes(layout, image, START, 13));
	EXPECT_EQ(0, memcmp(image->data + KERNEL_ELF_TEXT_OFFSET, code, 13));
	EXPECT_STREQ("global", symbol_name(symbols_find(image, KERNEL_ELF_TEXT_OFFSET + 7)));
	EXPECT_STREQ("local", symbol_name(symbols_find(image, KERNEL_ELF_TEXT_OFFSET + 12)));
	EXPECT_EQ(NULL, symbols_from(image, KERNEL_ELF_TEXT_OFFSET + 13));
}

TEST_HARNESS_MAIN
