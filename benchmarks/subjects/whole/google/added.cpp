// An edit that changes nothing: a function that nothing calls. It is linked before the other C++.
#include <string>

std::string quoted_for_csv(const std::string &field)
{
	std::string quoted = "\"";
	for (char letter : field)
		quoted.append(letter == '"' ? 2 : 1, letter);
	return quoted + '"';
}
