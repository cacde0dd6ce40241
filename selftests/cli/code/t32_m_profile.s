// SPDX-License-Identifier: MIT
// In the form of a64.s.
	.syntax unified
	.thumb
	wls	lr, r4, ahead		// jump ? ahead
	wlstp.8	lr, r0, ahead		// jump ? ahead
	wlstp.64 lr, r1, ahead		// jump ? ahead
	dls	lr, r4			// none
	dlstp.16 lr, r4			// none
back:	nop				// none
	.space	0x900
	le	lr, back		// jump ? back
	letp	lr, back		// jump ? back
	le	back			// jump back
	lctp				// none
	bf	point, ahead		// none
	bfl	point, ahead		// none
	bfx	point, r0		// none
	bflx	point, r0		// none
	nop				// none
point:	clrm	{r0, apsr}		// none
	sg				// none
	bxns	lr			// return
	bxns	r0			// jump
	blxns	r0			// call
	bxaut	r12, lr, sp		// return
ahead:	nop				// none
