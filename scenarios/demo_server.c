// A server with a CPU problem, to practise on. It listens on 127.0.0.1 only.
//
//	make build/demo-server
//	build/demo-server 5000 &	# 0 picks a free port
//	curl http://127.0.0.1:5000/api/diagscenario/highcpu/20000 &
//
// It prints "listening on http://127.0.0.1:PORT" once it is ready. Each request gets a thread,
// which spends that many milliseconds (60,000 at most) in count_primes and is_prime.
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <arpa/inet.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#define ROUTE "/api/diagscenario/highcpu/"
#define MOST_MS 60000
#define MOST_REQUESTS 64
#define NAMED __attribute__((noinline))

static sem_t free_places;

static double now_ms(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static NAMED bool is_prime(unsigned number)
{
	for (unsigned divisor = 2; divisor < number; divisor++)
		if (number % divisor == 0)
			return false;
	return true;
}

static NAMED unsigned long count_primes(long milliseconds)
{
	unsigned long found = 0;
	double deadline_ms = now_ms() + (double)milliseconds;
	for (unsigned step = 0; now_ms() < deadline_ms;)
		for (int i = 0; i < 100; i++)
			found += is_prime(10000 + step++ % 10000);
	return found;
}

// The number that is all of `text` up to the character `end`, or -1.
static long parse_number(const char *text, char end, long most)
{
	size_t digits = strspn(text, "0123456789");
	long number = strtol(text, NULL, 10);
	return digits && text[digits] == end && number <= most ? number : -1;
}

static void respond(int client, const char *status, const char *body)
{
	dprintf(client,
		"HTTP/1.1 %s\r\nContent-Type: text/plain\r\nContent-Length: %zu\r\n"
		"Connection: close\r\n\r\n%s",
		status, strlen(body), body);
}

static NAMED void handle_request(int client)
{
	char request[8192] = "", body[128];
	for (size_t size = 0; !strstr(request, "\r\n\r\n") && !strstr(request, "\n\n");) {
		ssize_t got = read(client, request + size, sizeof request - 1 - size);
		if (got <= 0)
			return;
		size += (size_t)got;
	}
	static const char start[] = "GET " ROUTE;
	if (strncmp(request, start, strlen(start)) != 0) {
		respond(client, "404 Not Found", "try GET " ROUTE "1000\n");
		return;
	}
	long milliseconds = parse_number(request + strlen(start), ' ', MOST_MS);
	if (milliseconds < 0)
		snprintf(body, sizeof body, "give whole milliseconds, from 0 to %d\n", MOST_MS);
	else
		snprintf(body, sizeof body, "found %lu primes in %ld ms\n",
			 count_primes(milliseconds), milliseconds);
	respond(client, milliseconds < 0 ? "400 Bad Request" : "200 OK", body);
}

static void *serve(void *argument)
{
	int client = *(int *)argument;
	free(argument);
	pthread_setname_np(pthread_self(), "request");
	struct timeval patience = { .tv_sec = 10 };
	setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
	handle_request(client);
	close(client);
	sem_post(&free_places);
	return NULL;
}

static int accept_requests(int listener)
{
	sem_init(&free_places, 0, MOST_REQUESTS);
	for (;;) {
		TEMP_FAILURE_RETRY(sem_wait(&free_places));
		int *client = malloc(sizeof *client);
		pthread_t thread;
		if (!client ||
		    (*client = (int)TEMP_FAILURE_RETRY(accept(listener, NULL, NULL))) < 0 ||
		    (errno = pthread_create(&thread, NULL, serve, client))) {
			perror("demo-server: cannot take a request");
			free(client);
			return 2;
		}
		pthread_detach(thread);
	}
}

int main(int argc, char **argv)
{
	long port = argc > 1 ? parse_number(argv[1], '\0', 65535) : 5000;
	if (argc > 2 || port < 0) {
		fputs("usage: demo-server [PORT]   (5000; 0 picks a free one)\n", stderr);
		return 1;
	}
	signal(SIGPIPE, SIG_IGN);
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_port = htons((uint16_t)port),
				       .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	socklen_t size = sizeof address;
	int listener = socket(AF_INET, SOCK_STREAM, 0), yes = 1;
	if (listener < 0 || setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) ||
	    bind(listener, (struct sockaddr *)&address, size) || listen(listener, MOST_REQUESTS) ||
	    getsockname(listener, (struct sockaddr *)&address, &size)) {
		fprintf(stderr, "demo-server: cannot listen on port %ld: %s; 0 picks a free one\n",
			port, strerror(errno));
		return 2;
	}
	printf("listening on http://127.0.0.1:%d\n", ntohs(address.sin_port));
	fflush(stdout);
	return accept_requests(listener);
}
