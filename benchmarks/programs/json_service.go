// An HTTP service and its clients, on the loopback address. Usage: json_service SECONDS PROFILE
// It writes Go's own CPU profile of the run to PROFILE.
package main

import (
	"compress/gzip"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime/pprof"
	"sort"
	"strconv"
	"time"
)

type item struct {
	ID   int
	Name string
	Tags []string
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func serve(response http.ResponseWriter, _ *http.Request) {
	items := make([]item, 200)
	for i := range items {
		items[i] = item{i * 7919 % 211, "name" + strconv.Itoa(i), []string{"a", "b"}}
	}
	sort.Slice(items, func(a, b int) bool { return items[a].ID < items[b].ID })
	response.Header().Set("Content-Encoding", "gzip")
	packed, err := gzip.NewWriterLevel(response, gzip.BestSpeed)
	check(err)
	check(json.NewEncoder(packed).Encode(items))
	check(packed.Close())
}

func ask(url string) {
	for {
		response, err := http.Get(url)
		check(err)
		body, err := io.ReadAll(response.Body)
		check(err)
		check(response.Body.Close())
		check(json.Unmarshal(body, new([]item)))
	}
}

func main() {
	length, err := time.ParseDuration(os.Args[1] + "s")
	check(err)
	profile, err := os.Create(os.Args[2])
	check(err)
	check(pprof.StartCPUProfile(profile))
	server := httptest.NewServer(http.HandlerFunc(serve))
	go ask(server.URL)
	go ask(server.URL)
	time.Sleep(length)
	pprof.StopCPUProfile()
}
