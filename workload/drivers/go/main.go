// Go's crypto/rsa, for Go 1.18 and later.
//
//	driver OPERATION VARIANT BITS KEY INPUT
package main

import (
	"bufio"
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
)

type operation func() ([]byte, error)

var pss = &rsa.PSSOptions{SaltLength: 32}

// readKey also checks the key and precomputes, since parsing does both.
func readKey(text []byte) (*rsa.PrivateKey, error) {
	block, _ := pem.Decode(text)
	if block == nil {
		return nil, errors.New("the key is not PEM")
	}
	key, err := x509.ParsePKCS8PrivateKey(block.Bytes)
	if err != nil {
		return nil, err
	}
	return key.(*rsa.PrivateKey), nil
}

func modulus(key *rsa.PrivateKey, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	return key.N.Bytes(), nil
}

func digest(message []byte) []byte {
	sum := sha256.Sum256(message)
	return sum[:]
}

var good, bad = []byte{1}, []byte{0}

func verdict(err error) ([]byte, error) {
	if errors.Is(err, rsa.ErrVerification) {
		return bad, nil
	}
	return good, err
}

func withKey(name string, bits int, keyPath, inputHex string) (operation, error) {
	text, err := os.ReadFile(keyPath)
	check(err)
	if name == "load" {
		return func() ([]byte, error) { return modulus(readKey(text)) }, nil
	}
	key, err := readKey(text)
	if err != nil {
		return nil, err
	}
	input, err := hex.DecodeString(inputHex)
	check(err)
	var signature []byte
	if strings.HasPrefix(name, "verify") {
		input, signature = input[:len(input)-bits/8], input[len(input)-bits/8:]
	}
	public := &key.PublicKey
	once, known := map[string]operation{
		"sign": func() ([]byte, error) {
			return rsa.SignPKCS1v15(rand.Reader, key, crypto.SHA256, digest(input))
		},
		"verify": func() ([]byte, error) {
			return verdict(rsa.VerifyPKCS1v15(public, crypto.SHA256, digest(input), signature))
		},
		"sign-pss": func() ([]byte, error) {
			return rsa.SignPSS(rand.Reader, key, crypto.SHA256, digest(input), pss)
		},
		"verify-pss": func() ([]byte, error) {
			return verdict(rsa.VerifyPSS(public, crypto.SHA256, digest(input), signature, pss))
		},
		"encrypt-oaep": func() ([]byte, error) {
			return rsa.EncryptOAEP(sha256.New(), rand.Reader, public, input, nil)
		},
		"decrypt-oaep": func() ([]byte, error) {
			return rsa.DecryptOAEP(sha256.New(), rand.Reader, key, input, nil)
		},
	}[name]
	if !known {
		return nil, errors.New("it has no operation " + name)
	}
	return once, nil
}

func setUp(name string, bits int, keyPath, inputHex string) (operation, error) {
	if name == "keygen" {
		return func() ([]byte, error) { return modulus(rsa.GenerateKey(rand.Reader, bits)) }, nil
	}
	once, err := withKey(name, bits, keyPath, inputHex)
	if err == nil {
		_, err = once()
	}
	return once, err
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func main() {
	if len(os.Args) != 6 {
		check(errors.New("end the command with OPERATION VARIANT BITS KEY INPUT"))
	}
	// Otherwise the collector would do its part of the work on another core, off the clock.
	runtime.GOMAXPROCS(1)
	bits, err := strconv.Atoi(os.Args[3])
	check(err)
	once, err := setUp(os.Args[1], bits, os.Args[4], os.Args[5])
	if err != nil {
		fmt.Println("unsupported Go refuses it:", err)
		return
	}
	fmt.Printf("ready Go %s, crypto/rsa\n", strings.TrimPrefix(runtime.Version(), "go"))

	last := []byte{0}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		count, err := strconv.Atoi(strings.TrimSpace(lines.Text()))
		check(err)
		began := clock()
		for ; count > 0; count-- {
			last, err = once()
			check(err)
		}
		fmt.Printf("%.9f %x\n", (clock() - began).Seconds(), last)
	}
}
