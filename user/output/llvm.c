// SPDX-License-Identifier: MIT
#include "output/llvm.h"

#if HAVE_LLVM
#include <dlfcn.h>
#include <llvm-c/Disassembler.h>
#include <llvm/Config/llvm-config.h>

#include "base/memory.h"

#define QUOTE(token) #token
#define QUOTE_VALUE(macro) QUOTE(macro)
#define SONAME "libLLVM.so." QUOTE_VALUE(LLVM_VERSION_MAJOR) "." QUOTE_VALUE(LLVM_VERSION_MINOR)
#define PACKAGE "libllvm" QUOTE_VALUE(LLVM_VERSION_MAJOR)

#define ARMV7_FEATURES "+neon,+vfp4,+mp,+trustzone,+virtualization,+hwdiv,+hwdiv-arm"
#define ARMV8_FEATURES "+neon,+crypto,+crc,+fullfp16,+fp16fml,+dotprod,+bf16,+i8mm,+ras,+sb"
#define ARMV8M_FEATURES "+mve.fp,+fp64,+fp-armv8d16,+lob,+pacbti,+8msecext,+dsp"

#define IT_LENGTH_MAX 4

/* No one AArch32 processor has every instruction, so several are tried in turn. */
static const struct {
	enum isa isa;
	const char *triple, *features;
} processors[] = {
	{ ISA_A64, "aarch64", "+all" },
	{ ISA_A32, "armv8.9a", ARMV8_FEATURES },
	{ ISA_A32, "armv7a", ARMV7_FEATURES },
	{ ISA_T32, "thumbv8.9a", ARMV8_FEATURES },
	{ ISA_T32, "thumbv8.1m.main", ARMV8M_FEATURES },
	{ ISA_T32, "thumbv7a", ARMV7_FEATURES },
};

struct llvm {
	typeof(LLVMCreateDisasmCPUFeatures) *create;
	typeof(LLVMSetDisasmOptions) *set_options;
	typeof(LLVMDisasmInstruction) *disassemble;
	typeof(LLVMDisasmDispose) *dispose;
	struct context {
		LLVMDisasmContextRef handle;
		const u8 *next; /* follows the last instruction that it was given */
	} contexts[ARRAY_SIZE(processors)];
};

static bool load_functions(struct llvm *llvm, void *library)
{
	static const char *const initializers[] = {
		"LLVMInitializeAArch64TargetInfo",   "LLVMInitializeAArch64TargetMC",
		"LLVMInitializeAArch64Disassembler", "LLVMInitializeARMTargetInfo",
		"LLVMInitializeARMTargetMC",	     "LLVMInitializeARMDisassembler",
	};

	for (size_t i = 0; i < ARRAY_SIZE(initializers); i++) {
		void (*initialize)(void) = dlsym(library, initializers[i]);

		if (!initialize)
			return false;
		initialize();
	}
	llvm->create = dlsym(library, "LLVMCreateDisasmCPUFeatures");
	llvm->set_options = dlsym(library, "LLVMSetDisasmOptions");
	llvm->disassemble = dlsym(library, "LLVMDisasmInstruction");
	llvm->dispose = dlsym(library, "LLVMDisasmDispose");
	return llvm->create && llvm->set_options && llvm->disassemble && llvm->dispose;
}

struct llvm *llvm_open(struct error *err)
{
	void *library = dlopen(SONAME, RTLD_LAZY);
	struct llvm *llvm = xnew(struct llvm);

	if (library && load_functions(llvm, library))
		return llvm;
	error_format(err, "cannot load " SONAME ": install " PACKAGE);
	free(llvm);
	return NULL;
}

void llvm_close(struct llvm *llvm)
{
	for (size_t i = 0; llvm && i < ARRAY_SIZE(processors); i++)
		if (llvm->contexts[i].handle)
			llvm->dispose(llvm->contexts[i].handle);
	free(llvm);
}

static struct context *context_get(struct llvm *llvm, size_t index)
{
	struct context *context = &llvm->contexts[index];

	if (!context->handle) {
		context->handle =
			allocated(llvm->create(processors[index].triple, "",
					       processors[index].features, NULL, 0, NULL, NULL));
		llvm->set_options(context->handle, LLVMDisassembler_Option_PrintImmHex);
	}
	return context;
}

/* LLVM remembers an IT, and would give its conditions to whatever it is shown next. */
static void end_it_block(const struct llvm *llvm, const struct context *context)
{
	u8 nop[] = { 0x00, 0xbf };
	char text[16];

	for (int i = 0; i < IT_LENGTH_MAX; i++)
		llvm->disassemble(context->handle, nop, sizeof(nop), 0, text, sizeof(text));
}

bool llvm_disassemble(struct llvm *llvm, enum isa isa, const u8 *code, u64 address, char *text,
		      size_t size)
{
	size_t length = insn_size(isa, code);

	for (size_t i = 0; i < ARRAY_SIZE(processors); i++) {
		struct context *context;

		if (processors[i].isa != isa)
			continue;
		context = context_get(llvm, i);
		if (isa == ISA_T32 && context->next != code)
			end_it_block(llvm, context);
		context->next = code + length;
		if (llvm->disassemble(context->handle, (u8 *)code, length, address, text, size))
			return true;
	}
	return false;
}
#else
struct llvm *llvm_open(struct error *err)
{
	error_format(err, "this build has no disassembler: install llvm-19-dev and build again");
	return NULL;
}

void llvm_close(__maybe_unused struct llvm *llvm)
{
}

bool llvm_disassemble(__maybe_unused struct llvm *llvm, __maybe_unused enum isa isa,
		      __maybe_unused const u8 *code, __maybe_unused u64 address,
		      __maybe_unused char *text, __maybe_unused size_t size)
{
	return false;
}
#endif
