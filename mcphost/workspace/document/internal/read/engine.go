package read

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/gofrs/flock"
	"github.com/klippa-app/go-pdfium"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"assent/policy/limits"
)

// engine is PDFium, compiled from WebAssembly when the first PDF comes.
var engine struct {
	pool     pdfium.Pool
	instance pdfium.Pdfium
}

// pdf is an open PDF.
type pdf struct {
	pdfium.Pdfium
	document references.FPDF_DOCUMENT
	pages    int
	// failed says that a call failed, which may have left the engine's memory in any state.
	failed bool
}

// withPDF opens the file for use.
func (f File) withPDF(use func(*pdf) error) (err error) {
	if engine.pool == nil {
		if engine.pool, err = f.compileEngine(); err != nil {
			return fmt.Errorf("the PDF engine did not start (%w)", err)
		}
	}
	if engine.instance == nil {
		if engine.instance, err = engine.pool.GetInstanceWithContext(context.Background()); err != nil {
			return fmt.Errorf("the PDF engine did not start (%w)", err)
		}
	}
	p := &pdf{Pdfium: engine.instance}
	defer func() {
		// An instance's memory never shrinks, so one that held a large file goes too.
		if err != nil || p.failed || len(f.Data) > limits.LargeBytes {
			_ = engine.instance.Close()
			engine.instance = nil
		}
	}()
	opened, err := p.OpenDocument(&requests.OpenDocument{File: &f.Data})
	switch {
	case errors.Is(err, pdferrors.ErrPassword), errors.Is(err, pdferrors.ErrSecurity):
		return errLocked
	case err != nil:
		return errors.New("it is a damaged PDF")
	}
	p.document = opened.Document
	count, err := p.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: p.document})
	if err != nil || count.PageCount < 1 {
		return errors.New("it is a damaged PDF, with no pages")
	}
	p.pages = count.PageCount
	if err := use(p); err != nil {
		return err
	}
	_, unclosed := p.FPDF_CloseDocument(&requests.FPDF_CloseDocument{Document: p.document})
	p.failed = p.failed || unclosed != nil
	return nil
}

// page names a page by its number, which counts from 1.
func (p *pdf) page(number int) requests.Page {
	return requests.Page{ByIndex: &requests.PageByIndex{Document: p.document, Index: number - 1}}
}

func (f File) compileEngine() (pdfium.Pool, error) {
	done, stopped := make(chan struct{}), make(chan struct{})
	defer func() { close(done); <-stopped }()
	go func() {
		defer close(stopped)
		for tick := time.Tick(time.Second); ; {
			select {
			case <-done:
				return
			case <-tick:
				f.Progress("Preparing to read PDFs. This happens only once.")
			}
		}
	}()
	// The compiler needs more memory than reading does, and would crawl under the usual limit.
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(limits.ReaderBytes))
	folder := filepath.Join(f.Cache, "engine")
	if f.Cache == "" || os.MkdirAll(folder, 0o700) != nil {
		return startEngine("")
	}
	// A second reader waits for the first one's work, instead of repeating it.
	lock := flock.New(folder + ".lock")
	if lock.Lock() == nil {
		defer lock.Close()
	}
	pool, err := startEngine(folder)
	if err != nil { // The kept copy is damaged, or the disk is full.
		_ = os.RemoveAll(folder)
		return startEngine("")
	}
	return pool, nil
}

// startEngine keeps the compiled code in the folder cache, unless that is empty.
func startEngine(cache string) (pdfium.Pool, error) {
	const wasmPage = 64 << 10
	config := wazero.NewRuntimeConfig().WithDebugInfoEnabled(false).WithMemoryLimitPages(limits.ReaderBytes / 2 / wasmPage).
		WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling)
	if cache != "" {
		kept, err := wazero.NewCompilationCacheWithDir(cache)
		if err != nil {
			return nil, err
		}
		config = config.WithCompilationCache(kept)
	}
	return webassembly.Init(webassembly.Config{
		Context:  experimental.WithCompilationWorkers(context.Background(), min(runtime.NumCPU(), 4)),
		MaxTotal: 1, RuntimeConfig: config, Stdout: io.Discard, Stderr: io.Discard,
		// The engine sees no file but the system's fonts, with which it draws text whose font is not in the PDF.
		FSConfig: wazero.NewFSConfig().WithReadOnlyDirMount(systemFonts(), "/usr/share/fonts"),
	})
}

func systemFonts() string {
	switch runtime.GOOS {
	case "windows":
		return filepath.Join(os.Getenv("SystemRoot"), "Fonts")
	case "darwin":
		return "/System/Library/Fonts"
	}
	return "/usr/share/fonts"
}
