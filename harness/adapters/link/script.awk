# Turns a list of sections into a linker script that puts them first, in that order.
#
# Now and then a section starts at a place in a page that its name and the seed pick. So a function
# that grew, or is new, moves only the next few, and two builds have the same luck with the rest.

function hash(text,    i, sum) {
	for (i = 1; i <= length(text); i++)
		sum = (sum * 131 + codes[substr(text, i, 1)] + seed * i) % 1000003
	return sum
}

function start_page(number) {
	printf ". = ALIGN(4096); . += %d;\n", 16 * (number % 256)
}

BEGIN {
	SECTIONS_IN_A_RUN = 12
	for (i = 32; i < 127; i++)
		codes[sprintf("%c", i)] = i
	print "SECTIONS { .text.shuffled : {"
	start_page(hash("first"))
}

{
	number = hash($0)
	if (number % SECTIONS_IN_A_RUN == 0)
		start_page(int(number / SECTIONS_IN_A_RUN))
	# An object's functions cannot be parted, so a gap moves them all.
	else if (/\(\.text\)$/)
		printf ". += %d;\n", 16 * (number % 7)
	print
}

END {
	start_page(hash("last"))
	print "} } INSERT BEFORE .text;"
}
